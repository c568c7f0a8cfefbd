"""What people feel, and about whom: emotions and named entities in tweets, on Spark."""

import lazy_loader

import moodmap_udfs  # noqa: F401 (it mends how PySpark pickles)

# Names load on first use, so that `--help` and `explain` never wait for PySpark.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
