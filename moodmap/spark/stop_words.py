"""Words that say little: Spark ML's lists, and a model-written one for Chinese, which it lacks."""

from pyspark.errors import IllegalArgumentException

from moodmap.errors import InputError
from moodmap.spark.session import jvm

_CHINESE = """
    的 了 着 过 地 得 是 在 和 与 及 或 也 都 就 还 又 再 才 把 被 给 对 从 到 为 以 于 之 而 个
    些 这 那 有 啊 呀 吧 呢 吗 嘛 哦 啦 我 你 他 她 它 我们 你们 他们 她们 大家 自己 这个 那个
    这些 那些 这里 那里 这样 那样 这么 那么 什么 怎么 一个 一些 一下 一样 就是 还是 还有 可以
    因为 所以 如果 而且 然后 已经 现在 时候
"""


def stop_words(language: str) -> list[str]:
    if language == "chinese":
        return _CHINESE.split()
    try:
        # Not through `pyspark.ml`, whose import would add half a second to every report.
        words = jvm().org.apache.spark.ml.feature.StopWordsRemover.loadDefaultStopWords(language)
    except IllegalArgumentException as error:
        raise InputError(f"There are no stop words for {language!r}. Try english.") from error
    return list(words)
