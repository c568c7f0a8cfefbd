"""Spark's Python daemon, on the installed PySpark.

Spark puts a zipped copy first on the path, which has to be compiled anew for every session.
"""

import sys

if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if "/python/lib/py" not in entry]

    from pyspark.daemon import manager

    manager()
