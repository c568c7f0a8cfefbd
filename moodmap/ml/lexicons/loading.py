"""Read the lexicons that a recipe names. A model keeps what it uses of them."""

import csv
import re
from collections import defaultdict
from dataclasses import replace

import polars as pl

from moodmap.entities.alias_files import read_aliases
from moodmap.errors import InputError
from moodmap.ml.lexicons.polar_words import read_lexicon
from moodmap.ml.model_folders import bundled_model
from moodmap.ml.recipe import Recipe
from moodmap.resources import DATA
from moodmap.spark.stop_words import stop_words
from moodmap.storage.paths import read_text
from moodmap.storage.small_csv import find_table, plain_name
from moodmap_udfs.features.featuriser import Featuriser
from moodmap_udfs.features.preparation import prepare
from moodmap_udfs.lang import primary_codes
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.tokenisers import Tokeniser

_PARTS_OF_SPEECH = ("adj", "verb", "noun", "adv")
_MOST_CANDIDATES = 100  # each costs a pass over the texts


def build_tokeniser(recipe: Recipe) -> Tokeniser:
    aliases = read_aliases(recipe.candidates, None).table
    spellings = dict(aliases.group_by("key").agg(pl.col("spelling").sort()).sort("key").iter_rows())
    if len(spellings) > _MOST_CANDIDATES:
        raise InputError(f"{recipe.candidates} has over {_MOST_CANDIDATES} candidates. Give fewer.")
    return Tokeniser(recipe.tokeniser, spellings)


def build_featuriser(recipe: Recipe, tokeniser: Tokeniser) -> Featuriser:
    options = recipe.features
    lexicon = options.lexicon and read_lexicon(options.lexicon, tokeniser, options.stem)
    features = options.model_dump(exclude={"wordnet", "inquirer", "pretrained"}) | {
        "language": recipe.languages[0],
        "names": list(tokeniser.candidates),
        "abbreviations": options.abbreviations and read_abbreviations(),
        "stop_words": options.stop_words and stop_words(options.stop_words),
        "synonyms": options.wordnet and read_wordnet(options.wordnet),
        "categories": options.inquirer and read_inquirer(options.inquirer),
        "lexicon": lexicon,
    }
    name: str | bool = options.pretrained
    if name is True:
        name = "default" if "en" in primary_codes(recipe.languages) else False
    used = {name: setting for name, setting in features.items() if setting or name == "metadata"}
    return Featuriser(used, bundled_model(str(name)).scorer if name else None)


def expanded(featuriser: Featuriser, unlabelled: ModelInput) -> Featuriser:
    from moodmap.ml.lexicons.expansion import new_words

    features, lexicon = featuriser.features, featuriser.features["lexicon"]
    tokens = prepare(unlabelled.norms, {**features, "negation": False})
    found = new_words(tokens.renamed(tokens.words), lexicon, features["language"])
    larger = lexicon | {"polar": found | lexicon["polar"]}
    return replace(featuriser, features={**features, "lexicon": larger, "new_words": found})


def read_abbreviations() -> dict[str, str]:
    with (DATA / "abbreviations.csv").open(encoding="utf-8") as file:
        return {row["written"]: row["meaning"] for row in csv.DictReader(file)}


def read_wordnet(folder: str) -> dict[str, str]:
    """Map words whose commonest sense is the same synset to the best attested of them."""
    senses: dict[str, tuple[int, str]] = {}
    for part in _PARTS_OF_SPEECH:
        index = read_text(
            f"{folder}/index.{part}", "Give --wordnet the folder that has index.noun."
        )
        for line in index.splitlines():
            # lemma, part, synsets, pointers, each pointer, senses, attested senses, each synset
            lemma, *fields = line.split(" ")
            # Short words are mostly function words, which WordNet knows as "indium" or "iodine".
            if lemma.isalpha() and len(lemma) > 3:
                attested, synset = fields[int(fields[2]) + 4 :][:2]
                if int(attested) > senses.get(lemma, (-1, ""))[0]:
                    senses[lemma] = (int(attested), part + synset)
    synsets = defaultdict(list)
    for lemma, (_, synset) in sorted(senses.items(), key=lambda item: (-item[1][0], item[0])):
        synsets[synset].append(lemma)
    return {word: first for first, *others in synsets.values() for word in others}


def read_inquirer(path: str) -> dict[str, list[str]]:
    """Map each word to the categories of its first sense."""
    remedy = "Give --inquirer the General Inquirer's spreadsheet, saved as CSV."
    table = find_table(read_text(path, remedy), lambda row: plain_name(row[0]) == "entry")
    if table is None:
        raise InputError(f"{path} has no column Entry. {remedy}")
    categories: dict[str, list[str]] = {}
    for entry, *cells in table.rows:
        marked = zip(table.header[1:], cells, strict=False)
        names = [name for name, cell in marked if plain_name(cell) == plain_name(name)]
        categories.setdefault(re.sub(r"#\d+$", "", entry).lower(), names)
    return {word: names for word, names in categories.items() if names}
