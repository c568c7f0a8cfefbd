"""Which of a source's fields hold each part of a canonical tweet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pyspark.sql import Column

from moodmap.sources.adapters import Post
from moodmap.sources.schema.discovered import Field

CANONICAL = ("id", "text", "created_at", "lang", "author", "is_retweet")


@dataclass(frozen=True)
class Formula:
    """An adapter's function, and the field of each path that it reads."""

    compute: Callable[[Post], Column]
    inputs: tuple[tuple[str, Field], ...]


Choice = Field | Formula


@dataclass(frozen=True)
class Fields:
    """For each part of a tweet, what may hold it, best first."""

    parts: tuple[tuple[str, Choice], ...]
    kept: tuple[tuple[str, Field], ...]
    page: Field | None  # the list that holds a record's posts, if it has several
    shown: tuple[tuple[str, str], ...]  # for each part that was found, its name in the source
    damage: tuple[str, ...]  # the kinds that its texts have
    # Columns that were asked for and are not in the sample, each with the error if they never come.
    awaited: tuple[tuple[str, str], ...] = ()
    replies: "Fields | None" = None  # of the posts that a post holds

    def __getitem__(self, part: str) -> list[Choice]:
        return [choice for name, choice in self.parts if name == part]

    def read(self, *parts: str) -> list[Field]:
        """List the fields that these parts are read from; by default, all that are read."""
        choices = [choice for name, choice in self.parts if name in parts or not parts]
        choices += [field for _, field in self.kept if not parts]
        return list(
            dict.fromkeys(inputs_of(choices) + (self.replies.read(*parts) if self.replies else []))
        )


def inputs_of(choices: Iterable[Choice]) -> list[Field]:
    return [
        field
        for each in choices
        for field in ([field for _, field in each.inputs] if isinstance(each, Formula) else [each])
    ]
