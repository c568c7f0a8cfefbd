"""The basic emotion that an emoji or an emoticon shows.

These are Parrott's six, and calm, without which one quadrant would be empty.
"""

import re
import unicodedata
from functools import lru_cache

from moodmap_udfs.text.emojis import STYLING, symbol_class

QUADRANT_OF = {
    "joy": "HappyActive",
    "love": "HappyActive",
    "surprise": "HappyActive",
    "calm": "HappyInactive",
    "anger": "UnhappyActive",
    "fear": "UnhappyActive",
    "sadness": "UnhappyInactive",
}
_EMOTION_OF_CLASS = {name: name for name in QUADRANT_OF} | {
    **dict.fromkeys(("laughter", "celebration", "approval"), "joy"),
    "scorn": "anger",
    "weariness": "sadness",
}
_MOUTH = "[_ωд▽∇∀‿ー﹏益Д□ロ◡ᴗヮε]"
_EDGE = r"(?-u:\b)"
# The first that matches wins. A Western face lies on its side, and an Eastern one is read by its
# eyes. Weibo writes a face as its name in brackets.
_FACES = {
    "anger": rf">[:;=]-?[(\[]+|>[_.]<|\(╯[^()\s]{{3,5}}[)）]╯|[ಠ¬`｀]{_MOUTH}+[ಠ¬´]|ಠ益ಠ|\(#`Д´\)"
    r"|\[(?:怒|怒骂|抓狂|哼|鄙视|吐|费解)\]",
    "sadness": rf"[:=]['’-]?[(\[]+|;['-]?\(+|</3+|[:=]-?(?:/+(?-u:\B)|\|)|-_+-"
    rf"|[;；ಥ╥]{_MOUTH}+[;；ಥ╥]"
    rf"|{_EDGE}(?:T(?:{_MOUTH}+|[.^o])T|Q[Aw]Q|[oO]rz|OTL){_EDGE}|´[･・]ω[･・]`"
    r"|\[(?:泪|悲伤|伤心|失望|委屈|可怜|衰|生病)\]",
    "fear": rf"[:=]-?[Ss]{_EDGE}|[゜ﾟ°][Дд][゜ﾟ°][;；]|>{_MOUTH}<[;；]|\[(?:恐惧|害怕)\]",
    "surprise": rf"[:=]-?[Oo]{_EDGE}|{_EDGE}[oO]_+[oO]{_EDGE}|[⊙°゜ﾟ◎](?:{_MOUTH}|[oO])[⊙°゜ﾟ◎]"
    r"|\[(?:吃惊|哇|傻眼)\]",
    "love": rf"<3+{_EDGE}|[:;=]-?\*|[♥♡]{_MOUTH}[♥♡]|\[(?:心|爱你|亲亲|抱抱|给你小心心)\]",
    "calm": rf"[˘︶￣]{_MOUTH}[˘︶￣]|\[(?:睡|月亮)\]",
    "joy": rf"[:;=]['’-]?(?:[)\]]+|(?:D+|[Pp]){_EDGE})|\(-?[:;]|{_EDGE}[xX]D+{_EDGE}"
    rf"|[\^＾](?:{_MOUTH}+|[.oO-])?[\^＾]|[≧◕´･・][▽∇∀‿ヮᴗ][≦◕`｀･・]"
    r"|\[(?:哈哈|嘻嘻|太开心|笑cry|偷笑|可爱|鼓掌|赞|good|耶|酷)\]",
}
FACE_PATTERN = "|".join(_FACES.values())
# A face is matched here on its own, where edges say nothing.
_NAMED = re.compile(
    "|".join(
        f"(?P<{name}>{re.sub(r'[(][?]-u:..[)]', '', shape)})" for name, shape in _FACES.items()
    )
)


@lru_cache(20_000)
def emotion_of(symbol: str) -> str | None:
    if face := _NAMED.fullmatch(symbol):
        return face.lastgroup
    form = unicodedata.normalize("NFKC", re.sub(STYLING, "", symbol)).lower()
    return _EMOTION_OF_CLASS.get(symbol_class(form) or "") if form else None
