"""Fonts that come with our dependencies, so that names are readable on any machine."""

import base64
import io
from collections import Counter
from functools import cache
from importlib.resources import files
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

WESTERN = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
EASTERN = str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc")
_SIMPLIFIED_CHINESE = 2  # its place in the collection
_MOST_EMBEDDED = 4500  # characters, of some 200 bytes each


def font_for(text: str) -> str | None:
    """Give a font that has every character."""
    fonts = (font for font in (WESTERN, EASTERN) if all(_has(font, letter) for letter in text))
    return next(fonts, None)


@cache
def sized(font: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size, _SIMPLIFIED_CHINESE if font == EASTERN else 0)


def embedded_font(text: str) -> str | None:
    """Give, as a data URL, the Chinese, Japanese and Korean characters of a text."""
    unusual = (letter for letter, _ in Counter(text).most_common() if letter >= "\u2e80")
    letters = [
        letter for letter in unusual if letter < "\U0001f000" and font_for(letter) == EASTERN
    ]
    if not letters:
        return None
    from fontTools import subset

    options = subset.Options(font_number=_SIMPLIFIED_CHINESE, layout_features=[], hinting=False)
    font, cutter, content = (
        subset.load_font(EASTERN, options),
        subset.Subsetter(options),
        io.BytesIO(),
    )
    cutter.populate(text="".join(letters[:_MOST_EMBEDDED]))
    cutter.subset(font)
    font.flavor = "woff"
    font.save(content)
    return f"data:font/woff;base64,{base64.b64encode(content.getvalue()).decode()}"


def _has(font: str, letter: str) -> bool:
    return _face(font).get_char_index(ord(letter)) > 0


_face = cache(FT2Font)
