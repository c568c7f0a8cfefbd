"""Let PySpark 3.5 run on Python 3.14, where its own old copy of cloudpickle recurses for ever."""

import sys


def replace_cloudpickle() -> None:
    """It works before PySpark is imported, and after."""
    if sys.version_info >= (3, 14):
        import cloudpickle

        sys.modules["pyspark.cloudpickle"] = cloudpickle
        if serializers := sys.modules.get("pyspark.serializers"):
            vars(serializers)["cloudpickle"] = cloudpickle
