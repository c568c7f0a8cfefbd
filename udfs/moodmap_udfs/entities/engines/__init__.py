"""The entity engines that work in the Arrow pass, one a module with `load(files) -> Engine`."""

from typing import Protocol

import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.lists import Names
from moodmap_udfs.text.model_input import ModelInput


class Engine(Protocol):
    def find(self, texts: pa.Array, seen: ModelInput, aliases: Aliases) -> Names:
        """Find the names in some texts, which are `seen` as the usual tokens."""
