"""Recipes, lexicons, hashtag files and model folders."""

import json

import polars as pl
import pytest

from moodmap import load_model, save_model
from moodmap.errors import InputError, ModelError
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap.ml.lexicons.loading import read_inquirer, read_wordnet
from moodmap.ml.lexicons.polar_words import read_lexicon
from moodmap.ml.recipe import read_recipe
from moodmap.options import RecipeOptions
from moodmap.resources import RECIPES
from moodmap_udfs.tokenisers import Tokeniser


@pytest.mark.parametrize("name", RECIPES)
def test_bundled_recipes_take_overrides(name):
    recipe = read_recipe(name, RecipeOptions(seed=3, language=("ES",), wordnet="dict"))
    assert (recipe.seed, recipe.languages, recipe.features.wordnet) == (3, ("es",), "dict")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[features]\nemojis = true\n[classifiers]\nsvm = [1]", "features.emojis"),
        ("[classifiers]\nwood = [1]", "forest, knn"),
        ("[classifiers]\nmerge = [1]", "'paper' or 'fitted'"),
        ("tokeniser = 'os'\n[classifiers]\nsvm = [1]", "chinese"),
        ("", "either"),
        ("= 1", "not TOML"),
    ],
)
def test_a_faulty_recipe_is_explained(tmp_path, content, message):
    (tmp_path / "r.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_recipe(str(tmp_path / "r.toml"), RecipeOptions())


def test_a_hashtag_file_as_people_save_it(tmp_path):
    content = "\ufeffOur tags\r\n\r\nQuadrant;Hashtag\r\nhappy active;#Yay\r\n;\r\nUNHAPPYACTIVE; furious\r\n"
    (tmp_path / "tags.csv").write_text(content)
    hashtags = read_hashtags(str(tmp_path / "tags.csv"))
    assert hashtags.label_of == {"furious": "UnhappyActive", "yay": "HappyActive"}
    assert hashtags.deciding == ["furious"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("yay,HappyActive", "needs the header"),
        ("hashtag,quadrant\nyay,Glad", "Use one of HappyActive"),
        ("hashtag,quadrant\nso glad,HappyActive", "not one hashtag"),
        ("hashtag,quadrant\nyay,HappyActive\nYAY,HappyInactive", "both"),
    ],
)
def test_a_faulty_hashtag_file_is_explained(tmp_path, content, message):
    (tmp_path / "tags.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_hashtags(str(tmp_path / "tags.csv"))


def test_wordnet_folds_words_by_their_commonest_sense(tmp_path):
    indexes = {
        "adj": "  1 a licence line\nglad a 1 1 & 1 1 001\nhappy a 2 0 2 2 001 002\nblue a 1 0 1 0 001\n",
        "noun": "blue n 1 2 @ ~ 1 1 007\n",
    }
    for part in ("adj", "verb", "noun", "adv"):
        (tmp_path / f"index.{part}").write_text(indexes.get(part, ""))
    assert read_wordnet(tmp_path) == {"glad": "happy"}


def test_inquirer_gives_the_categories_of_a_first_sense(tmp_path):
    content = "Entry,Source,Positiv,Negativ\nFINE#1,H4,Positiv,\nFINE#2,H4,,Negativ\nTHE,H4,,\n"
    (tmp_path / "inquirer.csv").write_text(content)
    assert read_inquirer(tmp_path / "inquirer.csv") == {"fine": ["Positiv"]}


def test_a_lexicon_as_people_hold_one(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/Positive-words.txt").write_text("; a note\n\nGlad\r\nfine\nwell done\n")
    (tmp_path / "lists/negative-words.txt").write_text("failing\nfine\n")
    (tmp_path / "lists/README").write_text("These are opinion words.")
    rows = [("Glad", "positive"), ("well done", "POS"), ("failing", "-1"), ("fine", "positive")]
    table = pl.DataFrame([*rows, ("fine", "negative")], ["Word", "Kind"], orient="row")
    table.write_parquet(tmp_path / "words.parquet")
    (tmp_path / "words.csv").write_text("Our words\n" + table.write_csv(separator=";"))
    (tmp_path / "degrees.csv").write_text("word,kind\nso,degree-very\n")
    for name in ("lists", "words.parquet", "words.csv"):
        paths = [str(tmp_path / name), str(tmp_path / "degrees.csv")]
        assert read_lexicon(paths, Tokeniser(), "english") == {
            "polar": {"fail": -1, "glad": 1, "well done": 1},
            "degrees": {"so": 1.75},
        }
    for name, message in (
        ("lists/README", "Cannot tell"),
        ("degrees.csv", "no positive"),
        ("none", "not exist"),
    ):
        with pytest.raises(InputError, match=message):
            read_lexicon([str(tmp_path / name)], Tokeniser(), None)


def test_a_model_survives_any_file_system(spark, tmp_path):
    save_model(load_model(), (tmp_path / "model").as_uri())
    assert load_model((tmp_path / "model").as_uri()).id == load_model(tmp_path / "model").id
    assert load_model(tmp_path / "model").id == load_model().id


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "newer moodmap"), ({"classifier": "os"}, "unknown kind 'os'")],
)
def test_a_model_that_we_cannot_read_is_refused(tmp_path, change, message):
    save_model(load_model(), tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(description | change))
    with pytest.raises(ModelError, match=message):
        load_model(tmp_path)


def test_a_cut_model_is_refused(tmp_path):
    save_model(load_model(), tmp_path)
    weights = tmp_path / "classifier/weights.npz"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(ModelError, match="Copy it again"):
        load_model(tmp_path)
