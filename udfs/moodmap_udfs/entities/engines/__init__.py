"""The entity engines that work in the Arrow pass, one a module with `load(files) -> Engine`."""

from typing import Protocol

import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import Names
from moodmap_udfs.text.words import Words


class Engine(Protocol):
    def find(self, texts: pa.Array, words: Words, aliases: Aliases) -> Names:
        """Find the names in some texts, whose `words` are given too."""
