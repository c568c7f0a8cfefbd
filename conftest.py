import os

# Before numba is imported: in the tests, a kernel that leaves an array fails.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
