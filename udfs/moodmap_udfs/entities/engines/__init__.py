"""The entity engines that work in the Arrow pass, one a module with `load(files) -> Engine`."""

from typing import Protocol

import polars as pl

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.words import Words


class Engine(Protocol):
    def find(self, texts: pl.Series, words: Words, aliases: Aliases) -> pl.DataFrame:
        """Give a row of `tweet`, `text` and `type` for each name, in the order of the tweets."""
