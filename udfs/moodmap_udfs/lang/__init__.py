"""What each language needs. A module is named by its code, and has a `LANGUAGE`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib import resources

from moodmap_udfs.plugins import kinds_in, module_of

ANY_LANGUAGE = "any"
# Twitter's codes for "undetermined", and for tweets of only links, tags, mentions or emoji.
_UNDETERMINED = ["", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst", "mul"]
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
    negators: tuple[str, ...]
    stop_words: tuple[str, ...] = ()  # without any, Spark ML's list of that name is used
    fillers: tuple[str, ...] = ()  # more words that the report never shows as telling
    has_neutral_model: bool = False  # a model trained on hashtags can borrow it


@cache
def languages() -> dict[str, Language]:
    return {code: module_of(__name__, code).LANGUAGE for code in kinds_in(__name__)}


def listed_in(file: str) -> list[str]:
    """Give the lines of one of the lists here, without its comments."""
    lines = (resources.files(__name__) / file).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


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


def primary_codes(tags: Iterable[str]) -> list[str]:
    """Give `zh` for `zh-CN`."""
    return [tag.partition("-")[0] for tag in tags]


@lru_cache(10_000)
def stated_language(written: str) -> str | None:
    """Give the code of a language, from any code or name of it: `en-GB`, `eng` or `English`."""
    code = written.strip().lower().replace("_", "-").partition("-")[0]
    if code in _UNDETERMINED:
        return None
    if len(code) == 2 and code.isascii():
        return code
    import langcodes  # most inputs never need it

    try:
        is_code = len(code) == 3 and langcodes.tag_is_valid(code)
        return (langcodes.get(code) if is_code else langcodes.find(written)).language
    except LookupError:
        return None


def language_name(code: str) -> str:
    import langcodes

    return langcodes.Language.make(code).display_name()


def spellings_of(written: str) -> set[str]:
    """Give, in lower case, the codes and names that stand for what was written."""
    import langcodes

    code = stated_language(written)
    if "-" in written or code is None or not langcodes.tag_is_valid(code):
        return {written.lower()}  # with a region, it means that region alone
    language = langcodes.Language.make(code)
    names = (language.display_name(), language.autonym())
    return {name.lower() for name in (code, *names, *map(language.to_alpha3, "TB"))}
