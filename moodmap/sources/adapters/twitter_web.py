"""Posts as X's own website loads them, which is what browser extensions save."""

from moodmap.sources.adapters import Adapter

_TEXTS = ("note_tweet.note_tweet_results.result.text", "legacy.full_text")

ADAPTER = Adapter(
    marks=["legacy.full_text"],
    text=[*(f"legacy.retweeted_status_result.result.{text}" for text in _TEXTS), *_TEXTS],
    id=["rest_id", "legacy.id_str"],
    time=["legacy.created_at"],
    lang=["legacy.lang"],
    author=[f"core.user_results.result.{part}.screen_name" for part in ("core", "legacy")],
    is_retweet=["legacy.retweeted_status_result"],
)
