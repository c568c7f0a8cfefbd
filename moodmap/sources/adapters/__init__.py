"""One module for each service's records. A new module with an `ADAPTER` is found by itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from pyspark.sql import Column

from moodmap_udfs.plugins import kinds_in, module_of

# Gives the field at a path, as a string or, through `[]`, a list of them. A path starts at the
# post; with `../` at the object that holds the post; or with `/` at the record. One that ends in
# `{}` gives an object as JSON. A field that is not there is null. MongoDB cannot be asked for one
# whose name starts with `$`.
Post = Callable[[str], Column]
Candidate = str | Callable[[Post], Column]


@dataclass(frozen=True, kw_only=True)
class Adapter:
    """Where a kind of record has each part of a tweet: paths or functions, the best first.

    A part that none of them gives is looked for under the usual names of columns.
    """

    marks: Sequence[str]  # a source is of this kind if it has every path of one of these
    text: Sequence[Candidate] = ()
    id: Sequence[Candidate] = ()
    identity: Sequence[Candidate] = ()  # what every version and copy of one post has in common
    time: Sequence[Candidate] = ()
    lang: Sequence[Candidate] = ()
    author: Sequence[Candidate] = ()
    is_retweet: Sequence[Candidate] = ()  # any that is there and is not false
    is_notice: Sequence[Candidate] = ()  # the same, for a record that is no post
    unread: Sequence[str] = ()  # fields that have a usual name, but another meaning
    is_html: bool = False  # whether its texts always are
    places: Sequence[str] = ()  # where its responses have their posts, if in no usual envelope
    replies: Sequence[str] = ()  # lists of further posts, inside a post's record
    is_general: bool = False  # others' records may have its marks too, so it comes after them


@cache
def adapters() -> list[Adapter]:
    found = [module_of(__name__, kind).ADAPTER for kind in kinds_in(__name__)]
    return sorted(found, key=lambda adapter: adapter.is_general)
