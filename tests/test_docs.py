"""The examples in the README, the manual and every `--help` run as they are written."""

import importlib
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import moodmap as api
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions
from moodmap.sources.adapters import adapters
from moodmap_udfs.features import feature_kinds
from moodmap_udfs.plugins import kinds_in

ROOT = Path(__file__).parents[1]


@pytest.fixture
def desk(posts, reviews, database, tmp_path, monkeypatch):
    """A working folder, and a collection, with everything that the examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "conf", "conf")
    side = pl.col("feeling").str.starts_with("Happy")
    tweets = posts.head(160).select(
        "text",
        created_at=pl.lit("2024-03-05T10:00:00Z"),
        label=pl.when(side).then(pl.lit("positive")).otherwise(pl.lit("negative")),
        candidate=pl.lit("Modi"),
    )
    for name in ("tweets", "labelled", "india"):
        tweets.write_csv(f"{name}.csv")
    for name in ("tweets", "other-tweets"):
        tweets.write_parquet(f"{name}.parquet")
    tweets.rename({"label": "airline_sentiment"}).write_csv("airline.csv")
    tweets.with_columns(**{"class": pl.int_range(pl.len()) % 3 - 1}).write_csv("stances.csv")
    tweets.head(2).write_csv("few.csv")
    Path("posts").mkdir()
    tweets.write_parquet("posts/a.parquet")
    reviews.filter(pl.col("label") != "neutral").write_csv("weibo.csv")
    Path("hu-liu").mkdir()
    small = {
        "more.csv": "text\n今天天气很好\n",
        "zh.csv": "word,kind\n干净,positive\n脏,negative\n",
        "hu-liu/positive-words.txt": "won\n",
        "aliases.csv": "Narendra Modi,Modi\n",
        "ignore.txt": "Denver\n",
        "moodmap.toml": "test_share = 0.3",  # one fit, in place of five or ten
    }
    for name, content in small.items():
        Path(name).write_text(content)
    database[1].tweets.insert_many(tweets.to_dicts())
    return lambda word: word.replace("mongodb://localhost/twitter", database[0])


def test_every_example_of_a_command(moodmap, documented, desk):
    # `collect` and a tagger's training have theirs beside their servers and teachers.
    examples = [words for words in documented if words[0] != "collect" and "tagger" not in words]
    for words in examples:
        assert moodmap(*map(desk, words)), words
        if words[0] == "ingest":
            moodmap("classify", "out", "--out", "out")
    assert len(examples) > 25


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall("^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, anchor)


def forget_kinds():
    for listing in (kinds_in, feature_kinds, adapters):
        listing.cache_clear()


@pytest.fixture
def new_parts(tmp_path, monkeypatch):
    """Put each file of "Adding a part" where its package finds it."""
    page = (ROOT / "docs/architecture.md").read_text()
    for path, code in re.findall(r"\*\*, `(?:udfs/)?(\S+)\.py`.*?```python\n(.*?)```", page, re.S):
        package, _, name = path.rpartition("/")
        (folder := tmp_path / name).mkdir()
        (folder / f"{name}.py").write_text(code)
        module = importlib.import_module(package.replace("/", "."))
        monkeypatch.setattr(module, "__path__", [*module.__path__, str(folder)])
    forget_kinds()
    yield
    forget_kinds()


def test_a_source_a_feature_and_a_classifier_are_one_file_each(
    new_parts, spark, frame, posts, tmp_path
):
    (tmp_path / "a.json").write_text('{"thread_no": 7, "said": "hello", "member": {"nick": "ann"}}')
    [post] = api.read_tweets(spark, tmp_path / "a.json").collect()
    assert (post.id, post.text, post.author) == ("7", "hello", "ann")

    labelling = LabelOptions(label_column="feeling")
    recipe = Recipe(classifiers={"complement": [1]}, test_share=0.3)
    trainer = Trainer(recipe.varied({"ngrams": [], "long_words": 12}), labelling)
    reading = trainer.reader.read(pl.Series(["short", "extraordinarily"]).to_arrow())
    assert trainer.featuriser.extract(reading).matrix().sum(axis=1).tolist() == [0, 1]

    model = Trainer(recipe, labelling).train(frame(posts.select("feeling", text="plain")))
    assert api.explain("crying at home", model).emotion == "UnhappyInactive"
