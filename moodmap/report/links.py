"""The address of each thing that the page can open. It holds the thing's key, and so lasts."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

Kind = Literal["entity", "group", "theme", "spike"]
_LONGEST_KEY = 200


class Link(NamedTuple):
    text: str
    key: str
    kind: Kind = "entity"

    @property
    def address(self) -> str:
        return urlencode([(self.kind, self.key[:_LONGEST_KEY])])


def link_to(kind: Kind, name: str) -> Link:
    """A group or a theme has its name for a key."""
    return Link(name, name, kind)


def link_to_spike(spike: Mapping[str, Any], text: str = "") -> Link:
    owner = [f"{column} {spike[column]}" for column in ("group", "key") if spike[column]]
    return Link(
        text, " ".join([f"{spike['start']:%Y%m%dT%H%M}", spike["emotion"], *owner]), "spike"
    )
