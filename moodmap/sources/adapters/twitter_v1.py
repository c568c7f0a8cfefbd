"""Twitter's API v1.1, and the archive of an account, which has the same fields."""

from moodmap.sources.adapters import Adapter

ADAPTER = Adapter(
    marks=["text", "full_text", "delete.status", "limit.track"],
    # `text` is often cut short, and always in a retweet.
    text=[
        f"{original}{text}"
        for original in ("retweeted_status.", "")
        for text in ("extended_tweet.full_text", "full_text", "text")
    ],
    id=["id_str"],
    identity=["edit_history.initial_tweet_id", "edit_info.edit.initialTweetId"],
    author=["user.screen_name"],
    is_retweet=["retweeted_status"],
    is_notice=[
        "delete",
        "limit",
        "scrub_geo",
        "status_withheld",
        "user_withheld",
        "disconnect",
        "warning",
    ],
    is_general=True,
)
