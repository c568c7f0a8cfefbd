"""Recipes: TOML files that name a tokeniser, the features, and the classifiers to try on them."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

import pydantic
import Stemmer
from pydantic import Field, NonNegativeInt, PositiveInt

from moodmap.errors import InputError
from moodmap.ml.classifiers import classifier
from moodmap.neural.encoder_options import EncoderOptions
from moodmap.options import RecipeOptions
from moodmap.resources import RECIPES
from moodmap.storage.paths import locate, read_text
from moodmap_udfs import tokenisers
from moodmap_udfs.features import feature_kinds
from moodmap_udfs.plugins import module_of

_Sizes = tuple[Annotated[int, Field(ge=1, le=5)], ...]


class _Section(pydantic.BaseModel, extra="forbid", frozen=True):
    def changed(self, changes: Mapping[str, Any]) -> Self:
        return self.model_validate(self.model_dump() | dict(changes))


class FeatureOptions(_Section, extra="allow", frozen=True):
    """Any other key must be a module of `moodmap_udfs.features.kinds`."""

    ngrams: _Sizes = (1, 2)
    tag_ngrams: _Sizes = ()
    han_ngrams: _Sizes = ()
    character_grams: tuple[Annotated[int, Field(ge=2, le=8)], ...] = ()
    emoji: bool = True
    punctuation: bool = True
    metadata: bool = True
    negation: bool = True
    spelling: bool = False
    abbreviations: bool = False
    split_hashtags: bool = False
    stop_words: str | None = None
    stem: str | None = None
    only_tags: tuple[Annotated[str, Field(pattern=r"^\w+$")], ...] = ()
    lexicon: tuple[str, ...] = ()
    expand_lexicon: bool = False
    wordnet: str | None = None
    inquirer: str | None = None
    pretrained: bool | Literal["weibo"] = False

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if unknown := sorted((self.model_extra or {}).keys() - feature_kinds().keys()):
            raise ValueError(f"there is no features.{unknown[0]}")
        if self.stem and self.stem not in Stemmer.algorithms():
            raise ValueError(f"stem must be one of {', '.join(Stemmer.algorithms())}")
        return self


class WordVectorOptions(_Section, frozen=True):
    size: Annotated[int, Field(ge=2, le=1000)] = 100
    epochs: PositiveInt = 3
    components: PositiveInt = 50


class CnnOptions(_Section, frozen=True):
    size: Annotated[int, Field(ge=2, le=1000)] = 200
    cbow_epochs: PositiveInt = 5
    filters: PositiveInt = 128
    epochs: PositiveInt = 5


class Recipe(_Section, frozen=True):
    languages: tuple[str, ...] = Field(("en",), min_length=1)
    tokeniser: str = "tweets"
    candidates: str | None = None
    seed: NonNegativeInt = 0
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    test_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    max_per_label: PositiveInt = 50_000
    min_tweets: PositiveInt = 3
    max_features: PositiveInt = 2**17
    chi_squared: PositiveInt | None = None
    weighting: Literal["idf", "contrast", "both"] = "idf"
    smote: bool = False
    iterations: PositiveInt = 20
    features: FeatureOptions = FeatureOptions()
    word_vectors: WordVectorOptions | None = None
    cnn: CnnOptions = CnnOptions()
    classifiers: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    encoder: EncoderOptions | None = None
    model: Literal["emoji"] | None = None  # one with nothing to fit
    compare: dict[str, dict[str, Any]] = {}

    def varied(self, changes: Mapping[str, Any]) -> "Recipe":
        """Change keys of the recipe itself, or else of its features."""
        own = {key: value for key, value in changes.items() if key in Recipe.model_fields}
        features = self.features.changed({k: changes[k] for k in changes.keys() - own.keys()})
        return self.changed({"compare": {}, "features": features} | own)

    @pydantic.field_validator("classifiers")
    @classmethod
    def _settings(cls, tried: dict[str, list[Any]]) -> dict[str, list[Any]]:
        kinds = {name: pydantic.TypeAdapter(classifier(name).Setting) for name in tried}
        return {name: list(map(kinds[name].validate_python, tried[name])) for name in tried}

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.classifiers, self.encoder, self.model))) != 1:
            raise ValueError("give either [classifiers] or [encoder]")
        module_of(tokenisers.__name__, self.tokeniser)
        for changes in self.compare.values():
            self.varied(changes)
        return self


def read_recipe(name: str, options: RecipeOptions) -> Recipe:
    """Read a bundled recipe by its name, or any by its path."""
    path = locate(RECIPES.get(name, name))
    if not path.exists() or path.is_folder():
        raise InputError(
            f"There is no recipe {name!r}. Give a file, or one of {', '.join(RECIPES)}."
        )
    try:
        recipe = Recipe.model_validate(tomllib.loads(read_text(path.path)))
        given = {name: value for name, value in asdict(options).items() if value not in (None, ())}
        if languages := given.pop("language", None):
            given["languages"] = [language.lower() for language in languages]
        return recipe.varied(given).changed({"compare": recipe.compare})
    except pydantic.ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise InputError(f"Mend the recipe {name}. {'; '.join(faults)}.") from error
    except ValueError as error:
        raise InputError(f"The recipe {name} is not TOML: {error}.") from error
