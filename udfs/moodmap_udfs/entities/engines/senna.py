"""The engine `senna`: our own window network."""

from dataclasses import dataclass

import polars as pl

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import names_of
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.entities.words import Words
from moodmap_udfs.runtime.model_files import Files


@dataclass(frozen=True)
class Senna:
    tagger: Tagger

    def find(self, texts: pl.Series, words: Words, aliases: Aliases) -> pl.DataFrame:
        return names_of(words, self.tagger.spans(words), aliases)


def load(files: Files) -> Senna:
    return Senna(Tagger.from_files(files))
