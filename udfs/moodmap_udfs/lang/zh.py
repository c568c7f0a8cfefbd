"""Chinese."""

from moodmap_udfs.lang import Language

# Spark ML has no list for Chinese. This one is model-written.
_STOP_WORDS = """
    的 了 着 过 地 得 是 在 和 与 及 或 也 都 就 还 又 再 才 把 被 给 对 从 到 为 以 于 之 而 个
    些 这 那 有 啊 呀 吧 呢 吗 嘛 哦 啦 我 你 他 她 它 我们 你们 他们 她们 大家 自己 这个 那个
    这些 那些 这里 那里 这样 那样 这么 那么 什么 怎么 一个 一些 一下 一样 就是 还是 还有 可以
    因为 所以 如果 而且 然后 已经 现在 时候
"""

LANGUAGE = Language(
    name="chinese",
    scripts=("Han",),
    tokeniser="chinese",
    entity_engine="jieba",
    part_of_speech_tagger="jieba",
    negators=(
        *"不没无未别非",
        *"没有 不是 不太 不够 不会 不能 不算 并不 并非 从不 从未 毫无 绝不".split(),
    ),
    stop_words=tuple(_STOP_WORDS.split()),
)
