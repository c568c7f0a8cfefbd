"""Spark's Python daemon, which forks the workers, with all that they need loaded once."""

import sys

if __name__ == "__main__":
    # Spark puts a zipped PySpark first on the path, which has to be compiled for every session.
    sys.path[:] = [entry for entry in sys.path if "/python/lib/py" not in entry]

    from moodmap.spark.internals import run_daemon
    from moodmap_udfs.preload import preload

    preload()
    run_daemon()
