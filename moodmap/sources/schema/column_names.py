"""The names that columns usually have, and checks that a column holds what its name suggests."""

import re
from collections.abc import Sequence

import polars as pl

from moodmap.options import ReadOptions
from moodmap.storage.small_csv import plain_name
from moodmap_udfs.ingest.time_formats import ORDERS, UNCLEAR_ZONES, parse_times

# Tiers of names: a tier is used only if no earlier one is there, and must have one name there.
TEXT_TIERS = (
    ["tweet_text", "tweet_content", "post_text", "raw_content", "tweet", "content", "post"],
    ["微博正文", "微博内容", "评论内容", "正文"],
    ["tweets", "message", "body", "comment", "review", "sentence", "内容", "文本", "评论"],
)
USUAL_NAMES = {
    "id": ["id_str", "tweet_id", "status_id", "post_id", "id", "_id", "微博id"],
    "time": [
        *("created_at", "tweet_created", "tweet_created_at", "created_utc", "timestamp"),
        *("datetime", "tweet_date", "date", "tweet_at", "posted_at", "published_at", "created"),
        *("time_parsed", "time", "发布时间", "评论时间", "创建时间", "时间", "日期"),
    ],
    "lang": ["lang", "language", "tweet_language"],
    "author": [
        *("user.screen_name", "user.username", "author.username", "screen_name", "username"),
        *("from_user", "handle", "author", "user", "用户昵称", "昵称", "用户名", "作者"),
        *("author_name", "author_id", "user_id", "用户id"),
    ],
    "is_retweet": [
        *("is_retweet", "referenced_tweets.retweeted.id", "retweeted_status_id", "retweet_id")
    ],
}
OTHER_NAMES = {plain_name(name) for part in ("id", "time") for name in USUAL_NAMES[part]}

_SERVICES_TEXTS = ("text", "full_text", "selftext", "textOriginal", "textDisplay")
_TEXT_NAMES = set(map(plain_name, [*_SERVICES_TEXTS, *(n for tier in TEXT_TIERS for n in tier)]))
_OF_A_POST = {"tweet", "post", "status", "comment", "message", "review"}
_KINDS_OF_TEXT = {*_OF_A_POST, "original", "clean", "cleaned", "raw", "full", "tidy", "body"}
_OF_ANOTHER = {"is", "alt", "quoted", "quote", "reply", "parent"}
_TIME_WORDS = {"date", "time", "datetime", "timestamp", "created", "posted", "published"}
_BESIDE_TIME_WORDS = {"create", "creation", "publish", "publication", "at", "on", "utc", "gmt"}
_NOT_TEXT = re.compile(r"(?i)\s*(?:[-+]?\d[-+\d\s.,:/etz]*|https?://\S+|true|false)\s*")
_CHECKED = 50


def is_text_name(name: str, options: ReadOptions) -> bool:
    if options.text_column:
        return plain_name(name) == plain_name(options.text_column)
    return plain_name(name) in _TEXT_NAMES


def ends_like_text(name: str) -> bool:
    """Such as `OriginalTweet` and `clean_text`, but not `retweet` or `quoted_text`."""
    *first, last = _words(name) or [""]
    return 0 < len(first) <= 2 and last in ("text", "tweet") and _OF_ANOTHER.isdisjoint(first)


def could_be_post(name: str) -> bool:
    """Such as "great tweet", but not "Original Tweet"."""
    return " " in name.strip() and not set(_words(name)[:-1]) <= _KINDS_OF_TEXT


def sounds_like_time(name: str) -> bool:
    """Such as `tweet_creation_date`, but not `user_created_at`."""
    words = set(_words(name))
    return bool(words & _TIME_WORDS) and words <= _TIME_WORDS | _OF_A_POST | _BESIDE_TIME_WORDS


def holds_text(values: Sequence[str]) -> bool:
    """A column of numbers, times, links or flags does not."""
    checked = values[:_CHECKED]
    return not checked or sum(bool(_NOT_TEXT.fullmatch(v)) for v in checked) < 0.9 * len(checked)


def rate_times(values: Sequence[str]) -> int:
    """Give 2 if most are times with a clock, 1 if they are dates alone, and otherwise 0."""
    written = pl.Series(
        [value.encode(errors="replace").decode() for value in values[:_CHECKED]], dtype=pl.String
    )
    # Any zone will do here, but one must be known.
    written = written.str.replace(f" (?:{'|'.join(UNCLEAR_ZONES)})", "")
    times = pl.select(pl.coalesce(parse_times(written, order) for order in ORDERS)).to_series()
    if times.count() <= len(times) / 2:
        return 0
    return 1 + (times.dt.time().drop_nulls().cast(pl.Int64) > 0).any()


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
