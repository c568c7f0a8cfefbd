"""Words that say little: a language's own list, or else Spark ML's."""

from pyspark.errors import IllegalArgumentException

from moodmap.errors import InputError
from moodmap.spark.internals import spark_stop_words
from moodmap_udfs.lang import languages


def stop_words(name: str) -> list[str]:
    own = {language.name: language.stop_words for language in languages().values()}
    try:
        return list(own.get(name) or spark_stop_words(name))
    except IllegalArgumentException as error:
        raise InputError(f"There are no stop words for {name!r}. Try english.") from error
