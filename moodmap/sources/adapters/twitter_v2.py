"""X's API v2. A page has originals and authors in `includes`; flattening moves them inside."""

from itertools import product

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post

_NOUNS = ("tweet", "post")  # X has renamed its fields, and both spellings are in use
_TEXTS = (*(f"note_{noun}.text" for noun in _NOUNS), "text")


def _place_of(keys: Column, key: Column | str) -> Column:
    return (F.call_function("array_position", keys, F.lit(key)) - 1).cast("int")


def _either(post: Post, path: str) -> Column:
    return F.coalesce(*(post(path.replace("*", noun)) for noun in _NOUNS))


def _link_to_original(post: Post) -> Column:
    kinds = _either(post, "referenced_*s[].type")
    return F.greatest(_place_of(kinds, "retweeted"), _place_of(kinds, "reposted"))


def _original_id(post: Post) -> Column:
    return F.get(_either(post, "referenced_*s[].id"), _link_to_original(post))


def _text_among(post: Post, posts: str, place: Column) -> Column:
    texts = (_either(post, f"{posts}[].{path}") for path in ("note_*.text", "text"))
    return F.coalesce(*(F.get(each, place) for each in texts))


def _original_text(post: Post) -> Column:
    included = _place_of(_either(post, "/includes.*s[].id"), _original_id(post))
    return F.coalesce(
        _text_among(post, "referenced_*s", _link_to_original(post)),
        _text_among(post, "/includes.*s", included),
    )


def _author(post: Post) -> Column:
    place = _place_of(post("/includes.users[].id"), post("author_id"))
    return F.get(post("/includes.users[].username"), place)


def _first_version(post: Post) -> Column:
    # In a CSV file, the list is written out as text.
    paths = (f"edit_history_{noun}_ids{end}" for noun, end in product(_NOUNS, ("[]", "")))
    history = F.coalesce(*(post(path).cast("string") for path in paths))
    return F.when(history.contains(post("id")), F.regexp_extract(history, r"\d+", 0))


ADAPTER = Adapter(
    marks=[
        *("text author_id", "text /data", "meta.result_count", *_TEXTS[:-1]),
        *(f"text referenced_{noun}s" for noun in _NOUNS),
        *(f"text edit_history_{noun}_ids" for noun in _NOUNS),
    ],
    text=[_original_text, *_TEXTS],
    identity=[_first_version],
    author=["author.username", _author],
    is_retweet=[_original_id],
    is_notice=["/meta", "/errors"],
)
