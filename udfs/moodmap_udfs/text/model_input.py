"""What a model is allowed to see of a batch of tweets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from moodmap_udfs.text.label_tags import is_label_tag, strip_label_tags
from moodmap_udfs.text.tokens import Tokens, normalise, norms_of


@dataclass(frozen=True)
class ModelInput:
    """Tokenised tweets. Scorers use `norms` or `as_written`, which lack the label hashtags."""

    whole: Tokens
    label_tags: Mapping[str, str]

    @cached_property
    def whole_norms(self) -> Tokens:
        return normalise(self.whole)

    @cached_property
    def norms(self) -> Tokens:
        return strip_label_tags(self.whole_norms, self.label_tags)

    @cached_property
    def as_written(self) -> Tokens:
        return self.whole.without(is_label_tag(norms_of(self.whole.words), self.label_tags))
