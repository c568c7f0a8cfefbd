"""An emotion model: a scorer, and the rules that turn its scores into labels."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.emotions import FEELINGS, NEUTRAL, QUADRANTS, valence_of
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.model_files import Files, digest_of, nested, within
from moodmap_udfs.scorers import MULTITASK, SLOW_KINDS, Scorer, load_scorer, network
from moodmap_udfs.text.label_tags import hashtag_labels
from moodmap_udfs.text.language_check import judge_languages
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import Tokens, split
from moodmap_udfs.tokenisers import Tokeniser
from moodmap_udfs.towards import Targets, TowardsHead

# docs/outputs.md says what the older versions lack.
FORMAT_VERSION = 3
Answer = Literal["emotion", "side", "feeling"]

_RULED_OUT = 100  # as a difference of logits
_REPORTS = ("metrics.json", "dictionary.json", "curves.svg")


@dataclass(frozen=True)
class Model:
    """`scorer` gives a logit a label, and then one for each of any `feelings`.

    With `says_neutral` there is a logit for Neutral too: the last of `neutral_scorer`, or else
    one more from `scorer`.
    """

    scorer: Scorer
    labels: Sequence[str]
    languages: Sequence[str] = ("en",)
    temperature: float = 1.0
    label_tags: Mapping[str, str] = field(default_factory=dict)
    deciding_tags: Sequence[str] = ()
    says_neutral: bool = False
    neutral_scorer: network.Network | None = None
    tokeniser: Tokeniser = field(default_factory=Tokeniser)
    quadrants: Mapping[str, str] = field(default_factory=dict)  # of labels that are none themselves
    heeds_detector: bool = False  # older models may have learnt any language under the name "en"
    feelings: Sequence[str] = ()
    tag_feelings: Mapping[str, str] = field(default_factory=dict)  # of some `deciding_tags`
    towards_head: TowardsHead | None = None  # for a network with masks
    reports: Files = field(default_factory=dict)  # kept in the folder, but not used to score

    @property
    def emotions(self) -> list[str]:
        return [*self.labels, *[NEUTRAL] * self.says_neutral]

    @property
    def quadrant_of(self) -> Mapping[str, str]:
        """Empty unless every label but Neutral has one."""
        found = {
            label: self.quadrants.get(label, label) for label in self.labels if label != NEUTRAL
        }
        return found if set(found.values()) <= set(QUADRANTS) else {}

    @property
    def is_slow(self) -> bool:
        return self.scorer.kind in SLOW_KINDS

    @property
    def says_towards(self) -> bool:
        return self.towards_head is not None or self.scorer.kind == MULTITASK

    @cached_property
    def id(self) -> str:
        """A digest of everything that decides the model's answers."""
        return digest_of(self.scoring_files)

    def read(self, written: Tokens) -> ModelInput:
        return ModelInput(written, self.label_tags)

    def probabilities(self, model_input: ModelInput) -> tuple[np.ndarray, np.ndarray]:
        """Return each label's probability if the tweet is not Neutral, and that of Neutral."""
        scores = self._scores(model_input)
        by_label = softmax(scores[:, : len(self.labels)] / self.temperature)
        if not self.says_neutral:
            return by_label, np.zeros(len(scores), np.float32)
        if self.neutral_scorer:
            scores = self.neutral_scorer.scores(model_input)
        return by_label, (1 + np.tanh(scores[:, -1] / 2)) / 2

    def towards(self, model_input: ModelInput, targets: Targets) -> np.ndarray:
        """Give each target a logit for each of TOWARDS, if the model `says_towards`."""
        scorer: Any = self.scorer
        if self.towards_head is None:
            return scorer.towards(model_input, targets)
        read = model_input.masked_norms(scorer.masks), model_input.whole_words
        return self.towards_head.logits(*read, self._scores(model_input), targets)

    def _scores(self, model_input: ModelInput) -> np.ndarray:
        return model_input.once(self, lambda: self.scorer.scores(model_input))

    def classify(
        self,
        texts: pa.Array,
        model_input: ModelInput,
        stated: pl.Series,
        *,
        confidence_in: Answer = "emotion",
    ) -> Columns:
        scores, (by_label, neutral) = self._scores(model_input), self.probabilities(model_input)
        quadrants = [self.quadrant_of.get(label) for label in self.labels]
        sides = np.array(list(map(valence_of, quadrants)))
        # Models of older formats have no feelings, and keep their answers.
        likeliest = likeliest_by_side(by_label, sides) if self.feelings else by_label.argmax(axis=1)
        is_neutral = neutral > 0.5
        emotion = np.where(is_neutral, len(self.labels), likeliest)
        probability = np.take_along_axis(by_label, likeliest[:, None], axis=1)[:, 0]
        if confidence_in != "emotion":
            probability = (by_label * (sides == sides[likeliest, None])).sum(axis=1)
        if NEUTRAL in self.labels and not self.quadrants:
            likeliest = (by_label - (np.array(self.labels) == NEUTRAL)).argmax(axis=1)

        deciding = {tag: self.label_tags[tag] for tag in self.deciding_tags}
        tagged = hashtag_labels(model_input.whole_norms, deciding, self.labels)
        by_tag = tagged >= 0
        emotion[by_tag] = likeliest[by_tag] = tagged[by_tag]
        feeling = np.full(len(scores), -1)
        if self.feelings:
            by_feeling = self._feeling_logits(model_input, scores, sides[likeliest], by_tag)
            feeling = np.where(emotion < len(self.labels), by_feeling.argmax(axis=1), -1)
            if confidence_in == "feeling":
                probability = probability * softmax(by_feeling).max(axis=1)
        confidence = np.where(is_neutral, neutral, probability * (1 - neutral))
        confidence[by_tag] = 1

        with_words = self.read(split(texts)) if self.tokeniser.drops_words else model_input
        languages = judge_languages(with_words, stated, self.languages)
        foreign = languages.seems_foreign if self.heeds_detector else languages.is_foreign
        names, feelings = pa.array([*self.labels, NEUTRAL]), pa.array(self.feelings, pa.string())
        return {
            "emotion": names.take(pa.array(emotion, mask=foreign)),
            "quadrant": pa.array(quadrants, pa.string()).take(pa.array(likeliest, mask=foreign)),
            "confidence": pa.array(confidence, mask=foreign),
            "basis": pa.array(["model", "hashtag"]).take(pa.array(by_tag * 1, mask=foreign)),
            "feeling": feelings.take(pa.array(feeling, mask=foreign | (feeling < 0))),
            "language": languages.codes.cast(pa.string()),
        }

    def _feeling_logits(
        self, model_input: ModelInput, scores: np.ndarray, sides: np.ndarray, by_tag: np.ndarray
    ) -> np.ndarray:
        """Rule out the feelings of the other side, and all but one that a hashtag names."""
        own_sides = np.array([valence_of(FEELINGS[feeling]) for feeling in self.feelings])
        penalties = np.where(own_sides == np.array([[-1], [1]]), 0, _RULED_OUT)
        logits = scores[:, len(self.labels) :][:, : len(self.feelings)]
        logits = logits - penalties.astype(np.float32).take(sides > 0, axis=0)
        if len(rows := np.flatnonzero(by_tag)):
            few = model_input.whole_norms.only(rows)
            named = hashtag_labels(few, self.tag_feelings, self.feelings)
            logits[rows[named >= 0], named[named >= 0]] += _RULED_OUT
        return logits

    @property
    def files(self) -> Files:
        """The whole of its folder."""
        return {**self.reports, **self.scoring_files}

    @cached_property
    def scoring_files(self) -> Files:
        description = {
            "format_version": FORMAT_VERSION,
            "classifier": self.scorer.kind,
            "labels": self.labels,
            "languages": self.languages,
            "temperature": self.temperature,
            "label_tags": self.label_tags,
            "deciding_tags": self.deciding_tags,
            "says_neutral": self.says_neutral,
            "tokeniser": asdict(self.tokeniser),
            "quadrants": self.quadrants,
            "heeds_detector": self.heeds_detector,
            "feelings": self.feelings,
            "tag_feelings": self.tag_feelings,
        }
        return {
            "model.json": json.dumps(description, indent=1).encode(),
            **nested("classifier", self.scorer.files()),
            **(nested("neutral", self.neutral_scorer.files()) if self.neutral_scorer else {}),
            **(nested("towards", self.towards_head.files()) if self.towards_head else {}),
        }

    @staticmethod
    def from_files(files: Files) -> "Model":
        description = json.loads(files["model.json"])
        version = description.pop("format_version")
        if version > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a newer moodmap")
        neutral, towards = within("neutral", files), within("towards", files)
        model = Model(
            load_scorer(description.pop("classifier"), within("classifier", files)),
            neutral_scorer=network.load(neutral) if neutral else None,
            towards_head=TowardsHead.from_files(towards) if towards else None,
            reports={name: files[name] for name in _REPORTS if name in files},
            tokeniser=Tokeniser(**description.pop("tokeniser", {})),
            **description,
        )
        # Written anew, a model of an older format would get another id, and its days not add up.
        vars(model)["scoring_files"] = {n: files[n] for n in files if n not in _REPORTS}
        return model


def likeliest_by_side(by_label: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Choose the side first: doubt between anger and sadness does not make a tweet happy."""
    is_happy = by_label @ sides.astype(np.float32) > 0
    return (by_label + (is_happy[:, None] == (sides > 0))).argmax(axis=1)


def softmax(logits: np.ndarray) -> np.ndarray:
    # Numpy reduces along a long axis many times faster than along a short one.
    by_label = np.ascontiguousarray(logits.T)
    powers = np.exp(by_label - by_label.max(axis=0))
    return (powers / powers.sum(axis=0)).T
