"""What each language needs. A module is named by its code, and has a `LANGUAGE`."""

from dataclasses import dataclass, replace
from functools import cache

from moodmap_udfs.plugins import kinds_in, module_of

ANY_LANGUAGE = "any"
# Twitter's codes for "undetermined", and for tweets of only links, tags, mentions or emoji.
_UNDETERMINED = ["", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"]
# Of languages without a module, only the script is known.
_LANGUAGES_BY_SCRIPT = {
    "Arabic": "ar fa ps sd ug ur",
    "Bengali": "bn",
    "Cyrillic": "be bg kk mk ru sr uk",
    "Devanagari": "hi mr ne",
    "Greek": "el",
    "Han": "ja",
    "Hangul": "ko",
    "Hebrew": "he iw",
    "Hiragana": "ja",
    "Katakana": "ja",
    "Tamil": "ta",
    "Thai": "th",
}


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str  # as a recipe's `stop_words` gives it
    scripts: tuple[str, ...]  # by Unicode's names
    tokeniser: str
    entity_engine: str
    part_of_speech_tagger: str
    negators: str  # a pattern that matches one word
    stop_words: tuple[str, ...] = ()  # without any, Spark ML's list of that name is used
    fillers: tuple[str, ...] = ()  # more words that the report never shows as telling
    has_neutral_model: bool = False  # a model trained on hashtags can borrow it


@cache
def languages() -> dict[str, Language]:
    return {code: module_of(__name__, code).LANGUAGE for code in kinds_in(__name__)}


def language_of(tag: str) -> Language:
    """Take a tag such as `zh-CN`, or `hi-Latn`, which names its script.

    A language without a module is cut into words, and searched for names, as English is.
    """
    code, _, variant = tag.partition("-")
    if not (language := languages().get(code)):
        scripts = (name for name, codes in _LANGUAGES_BY_SCRIPT.items() if code in codes.split())
        engine = "tags" if code == ANY_LANGUAGE else languages()["en"].entity_engine
        language = replace(
            languages()["en"],
            name=code,
            scripts=tuple(scripts) or ("Latin",),
            entity_engine=engine,
            has_neutral_model=False,
        )
    return replace(language, scripts=("Latin",)) if variant.lower() == "latn" else language


def stated_language(code: str) -> str | None:
    primary = code.strip().lower().replace("_", "-").partition("-")[0]
    return None if primary in _UNDETERMINED else primary
