"""The engine `senna`: our own window network."""

from dataclasses import dataclass

import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import Names, names_of
from moodmap_udfs.entities.tagger import Tagger
from moodmap_udfs.runtime.model_files import Files
from moodmap_udfs.text.model_input import ModelInput


@dataclass(frozen=True)
class Senna:
    tagger: Tagger

    def find(self, texts: pa.Array, seen: ModelInput, aliases: Aliases) -> Names:
        return names_of(seen.whole_words, self.tagger.spans(seen.whole_words), aliases)


def load(files: Files) -> Senna:
    return Senna(Tagger.from_files(files))
