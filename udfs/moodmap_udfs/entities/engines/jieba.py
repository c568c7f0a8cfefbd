"""The engine `jieba`: Chinese names, by the segmenter's tags."""

from functools import cache
from typing import Any

import polars as pl
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.handles import HANDLE_OR_CREDIT, found_in, mentions_in
from moodmap_udfs.entities.lists import Names
from moodmap_udfs.features.parts_of_speech import tagged_lines
from moodmap_udfs.lang import listed_in
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import unescape
from moodmap_udfs.tokenisers.chinese import BRACKETED

_TYPE_OF_TAG = {"nr": "PER", "nrt": "PER", "nrfg": "PER", "ns": "LOC", "nt": "ORG"}
# Jieba takes many a word for a person. A real one has a common surname, or is spelt by sound.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁宋唐韩冯邓曹彭曾肖田董潘袁蔡蒋杜魏苏吕丁沈姚卢姜崔"
    "钟谭陆汪范廖贾韦邹孟熊秦邱尹薛闫雷侯陶贺顾郝龚邵钱戴孔汤柴鹿鲁"
)
_ALSO_WORDS = "习毛谢许叶余高白任朴金佟易夏"  # surnames that count only in a name of three
_SOUNDS = "[斯特尔克德普朗布拉伦菲逊约翰科奥巴里尼亚莫洛夫基希勒安东乔帕兰默]"
_PERSON = f"^(?:[{_SURNAMES}]..?|[{_ALSO_WORDS}]..)$|{_SOUNDS}.*{_SOUNDS}.|.{_SOUNDS}.*{_SOUNDS}"


class Jieba:
    def find(self, texts: pa.Array, seen: ModelInput, aliases: Aliases) -> Names:
        plain = unescape(texts, link=" ")
        prose = plain.str.replace_all(f"{HANDLE_OR_CREDIT}|{BRACKETED}", " ")
        own = aliases.sought
        # Of two that start alike, the longer comes first.
        spellings = own["spelling"].sort(descending=True)
        matching: Any = {"ascii_case_insensitive": True, "leftmost": True}
        listed = found_in(prose.str.extract_many(spellings.to_list() or ["\0"], **matching), "MISC")
        types = dict(zip(own["spelling"].str.to_lowercase(), own["type"], strict=True))
        spelling = pl.col("text").str.to_lowercase()
        listed = listed.with_columns(type=spelling.replace_strict(types, default="type"))
        rest = prose.str.replace_many(dict.fromkeys(spellings, " ") or {"\0": " "}, **matching)
        return Names.of_tables(texts, _tagged(rest), listed, mentions_in(plain))


def load(files: Files) -> Jieba:
    return Jieba()


def _tagged(texts: pl.Series) -> pl.DataFrame:
    kind = pl.col("tag").replace_strict(_TYPE_OF_TAG, default=None)
    names = found_in(tagged_lines(texts, kind + pl.col("word")), "")
    names = names.with_columns(text=pl.col("text").str.slice(3), type=pl.col("text").str.head(3))
    text = pl.col("text")
    return names.filter(
        text.str.len_chars() > 1,
        text.str.contains(_PERSON) | (pl.col("type") != "PER"),
        ~text.is_in(_not_names()),
    )


@cache
def _not_names() -> list[str]:
    return [word for line in listed_in("not-names-zh.txt") for word in line.split()]
