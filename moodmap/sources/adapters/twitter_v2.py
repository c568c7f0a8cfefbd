"""X's API v2. A page has originals and authors in `includes`; flattening moves them inside."""

from itertools import product

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.sources.adapters import Adapter, Post

_NOUNS = ("tweet", "post")  # X has renamed its fields, and both spellings are in use
_TEXTS = (*(f"note_{noun}.text" for noun in _NOUNS), "text")


def _matching(values: Column, keys: Column, key: Column) -> Column:
    return F.get(values, (F.call_function("array_position", keys, key) - 1).cast("int"))


def _of_original(post: Post, path: str) -> Column:
    def among(links: str, kind: str) -> Column:
        return _matching(post(f"{links}[].{path}"), post(f"{links}[].type"), F.lit(kind))

    spellings = [("tweets", "retweeted"), ("posts", "retweeted"), ("posts", "reposted")]
    return F.coalesce(*(among(f"referenced_{nouns}", kind) for nouns, kind in spellings))


def _original_id(post: Post) -> Column:
    return _of_original(post, "id")


def _original_text(post: Post) -> Column:
    original = _original_id(post)
    included = (
        _matching(post(f"/includes.{noun}s[].{path}"), post(f"/includes.{noun}s[].id"), original)
        for noun, path in product(_NOUNS, _TEXTS)
    )
    inside = (_of_original(post, path) for path in _TEXTS)
    return F.when(original.isNotNull(), F.coalesce(*inside, *included))


def _author(post: Post) -> Column:
    own_id, ids = post("author_id"), post("/includes.users[].id")
    return _matching(post("/includes.users[].username"), ids, own_id)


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
