"""Comments from YouTube's Data API, alone or in threads with their replies."""

from moodmap.sources.adapters import Adapter


def _in_snippet(*names: str) -> list[str]:
    """A table made of the responses has the same fields, without `snippet`."""
    return [f"{start}{name}" for name in names for start in ("snippet.", "")]


ADAPTER = Adapter(
    marks=_in_snippet("textOriginal", "textDisplay"),
    text=_in_snippet("textOriginal", "textDisplay"),
    time=_in_snippet("publishedAt"),
    author=_in_snippet("authorDisplayName"),
    places=["items[].snippet.topLevelComment", "snippet.topLevelComment"],
    replies=["items[].replies.comments[]", "replies.comments[]"],
)
