"""Two classifiers as one. A table makes one answer of their two; their mean says how sure."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moodmap_udfs.runtime.model_files import Files, nested, within
from moodmap_udfs.scorers import Scorer, load_scorer
from moodmap_udfs.text.model_input import ModelInput

_LEAD = 0.01


@dataclass(frozen=True)
class Merge:
    first: Scorer
    second: Scorer
    table: Sequence[Sequence[int]]  # the answer, by the first's and then the second's
    kind = "merge"

    def scores(self, model_input: ModelInput) -> np.ndarray:
        first, second = self.first.scores(model_input), self.second.scores(model_input)
        scores = (first + second) / 2
        chosen = np.array(self.table)[first.argmax(axis=1), second.argmax(axis=1)]
        overruled = np.flatnonzero(chosen != scores.argmax(axis=1))
        scores[overruled, chosen[overruled]] = scores[overruled].max(axis=1) + _LEAD
        return scores

    def files(self) -> Files:
        described = {"first": self.first.kind, "second": self.second.kind, "table": self.table}
        return {
            "merge.json": json.dumps(described).encode(),
            **nested("first", self.first.files()),
            **nested("second", self.second.files()),
        }


def load(files: Files) -> Merge:
    described = json.loads(files["merge.json"])
    first, second = (load_scorer(described[n], within(n, files)) for n in ("first", "second"))
    return Merge(first, second, described["table"])
