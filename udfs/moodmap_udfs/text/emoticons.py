"""The one table of emoticons, and what an emoji or an emoticon shows."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from moodmap_udfs.emotions import QUADRANT_OF
from moodmap_udfs.kernels.scanner import STEP_COLUMNS
from moodmap_udfs.text.emojis import STYLING, emoji_class

_EYES = ">?[:;=]['-]?"  # with any brows and nose
_MOUTH = "[_ωд▽∇∀‿ー﹏益Д□ロ◡ᴗヮε]"
# A letter for a mouth needs the edge of a word after it, or "re:Dublin" would grin.
_EDGE, _NO_EDGE = r"(?-u:\b)", r"(?-u:\B)"

# By class of feeling, and the first that matches wins. The tweet tokeniser keeps the plain ones
# whole. The rare ones are read by their eyes, or are Weibo's names in brackets.
# The scanner reads the plain ones too, so they have no groups, and spaces part them.
_PLAIN_SHAPES = {
    "anger": r">[:;=]['-]?[(\[]+ >[_.]<",
    "sadness": rf"{_EYES}[(\[]+ </3+{_EDGE} [T;]_+[T;]",
    "love": rf"{_EYES}\* <3+{_EDGE}",
    "laughter": rf"{_EYES}D+{_EDGE} {_EYES}[Pp]{_EDGE} ;-?\)[)\]]* \(-?;",
    "joy": rf"{_EYES}[)\]]+ \(-?: \^[_.-]*\^",
    "surprise": rf"{_EYES}[Oo]{_EDGE} [oO]_+[oO]",
    "weariness": rf"{_EYES}[|\\] {_EYES}/+{_NO_EDGE} {_EYES}[Ss]{_EDGE} -_+-",
}
_PLAIN = {name: shapes.replace(" ", "|") for name, shapes in _PLAIN_SHAPES.items()}
_RARE = {
    "anger": rf"\(╯[^()\s]{{3,5}}[)）]╯|[ಠ¬`｀]{_MOUTH}+[ಠ¬´]|\(#`Д´\)"
    r"|\[(?:怒|怒骂|抓狂|哼|鄙视|吐|费解)\]",
    "sadness": rf"[:=]’[(\[]+|;[oO];|\(?[;；ಥ╥]{_MOUTH}+[;；ಥ╥]|´[･・]ω[･・]`"
    rf"|{_EDGE}(?:T(?:{_MOUTH}+|[.^o])T|Q[Aw]Q|[oO]rz|OTL){_EDGE}"
    r"|\[(?:泪|悲伤|伤心|失望|委屈|可怜|衰|生病)\]",
    "fear": rf"[゜ﾟ°][Дд][゜ﾟ°][;；]|>{_MOUTH}<[;；]|\[(?:恐惧|害怕)\]",
    "surprise": rf"[⊙°゜ﾟ◎](?:{_MOUTH}|[oO])[⊙°゜ﾟ◎]|\[(?:吃惊|哇|傻眼)\]",
    "love": rf"[♥♡]{_MOUTH}[♥♡]|\[(?:心|爱你|亲亲|抱抱|给你小心心)\]",
    "calm": rf"[˘︶￣]{_MOUTH}[˘︶￣]|\[(?:睡|月亮)\]",
    "joy": rf"[:;]o\)|[:;=]’(?:[)\]]+|D+{_EDGE})|{_EDGE}[xX]D+{_EDGE}"
    rf"|[\^＾](?:{_MOUTH}+|[.oO-])?[\^＾]|[≧◕´･・][▽∇∀‿ヮᴗ][≦◕`｀･・]"
    r"|\[(?:哈哈|嘻嘻|太开心|笑cry|偷笑|可爱|鼓掌|赞|good|耶|酷)\]",
}
EMOTICON_STARTS = "-<>:;=(^ToO"  # of the plain ones
EMOTICON_PATTERN = "|".join(_PLAIN.values())
ANY_EMOTICON_PATTERN = "|".join([*_RARE.values(), *_PLAIN.values()])

_EMOTION_OF_CLASS = {name: name for name in QUADRANT_OF} | {
    **dict.fromkeys(("laughter", "celebration", "approval"), "joy"),
    "scorn": "anger",
    "weariness": "sadness",
}


def emoticon_steps() -> np.ndarray:
    """Turn the plain emoticons into the table that the scanner follows."""
    repeats = {"": (1, 1), "?": (0, 1), "*": (0, 2**30), "+": (1, 2**30), "!": (0, 0)}
    ascii_characters, rows = "".join(map(chr, range(128))), list[np.ndarray]()
    for shape in " ".join(_PLAIN_SHAPES.values()).split():
        # Either edge means here that no letter follows.
        shape = shape.replace(_EDGE, r"\w!").replace(_NO_EDGE, r"\w!")
        steps = re.findall(r"(\[(?:\\.|[^]])+]|\\.|.)([?*+!]?)", shape)
        following = len(rows) + len(steps)
        for characters, repeat in steps:
            rows.append(row := np.zeros(STEP_COLUMNS.stop, np.int32))
            row[list(map(ord, re.findall(characters, ascii_characters)))] = 1
            row[STEP_COLUMNS] = *repeats[repeat], following
    return np.array(rows)


@lru_cache(20_000)
def symbol_class(norm: str) -> str | None:
    """Name the class of an emoji or a plain emoticon; any other token has none."""
    return _class_in(_PLAIN_CLASSES, norm) if norm.isascii() else emoji_class(norm)


@lru_cache(20_000)
def emotion_of(symbol: str) -> str | None:
    """Name the basic emotion of an emoji or any emoticon, as it was written."""
    norm = unicodedata.normalize("NFKC", re.sub(STYLING, "", symbol)).lower()
    return _EMOTION_OF_CLASS.get(_class_in(_RARE_CLASSES, symbol) or symbol_class(norm) or "")


def _by_class(table: Mapping[str, str]) -> str:
    # A symbol is matched on its own, where edges say nothing.
    classes = "|".join(f"(?P<{name}>{shapes})" for name, shapes in table.items())
    return classes.replace(_EDGE, "").replace(_NO_EDGE, "")


def _class_in(classes: re.Pattern[str], symbol: str) -> str | None:
    found = classes.fullmatch(symbol)
    return found.lastgroup if found else None


_PLAIN_CLASSES = re.compile(_by_class(_PLAIN), re.IGNORECASE)  # a norm is in lower case
_RARE_CLASSES = re.compile(_by_class(_RARE))
