"""The examples in the README, the manual and every `--help` run as they are written."""

import importlib
import re
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import moodmap as api
from moodmap.ml.recipe import Recipe
from moodmap.ml.training import Trainer
from moodmap.options import LabelOptions
from moodmap.report.tables import report_tables
from moodmap.sources.adapters import adapters
from moodmap_udfs.features import feature_kinds
from moodmap_udfs.plugins import kinds_in

ROOT = Path(__file__).parents[1]


@pytest.mark.usefixtures("as_for_many_tweets")
def test_the_examples_that_need_no_training(run_examples):
    """The long suite runs them all."""
    trained = {"train", "compare", "model", "political"}
    assert run_examples(trained.isdisjoint) > 15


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
    for listing in (kinds_in, feature_kinds, adapters, report_tables):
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
    model_input = trainer.reader.read(pl.Series(["short", "extraordinarily"]).to_arrow())
    assert trainer.featuriser.extract(model_input).matrix().sum(axis=1).tolist() == [0, 1]

    model = Trainer(recipe, labelling).train(frame(posts.select("feeling", text="plain")))
    assert api.explain("crying at home", model).emotion == "UnhappyInactive"


def test_a_table_of_the_report_is_one_file(new_parts, moodmap, tmp_path):
    (tmp_path / "a.txt").write_text("Back in Canada with @ann\nRain in Lisbon\n")
    moodmap("run", tmp_path / "a.txt", "--out", tmp_path / "out")
    assert (tmp_path / "out/types.csv").read_text() == "type,tweets\nLOC,2\nMENTION,1\n"
    section = (tmp_path / "out/report.html").read_text().partition("<h2>Types of entity</h2>")[2]
    assert re.search(r"LOC</bdi></td><td[^>]*>2<", section)


def test_no_two_modules_have_one_name():
    """But for plug-ins, which are named after the kind that they handle."""
    plug_ins = {"adapters", "classifiers", "engines", "kinds", "scorers", "tables", "tokenisers"}
    modules = [file for root in ("moodmap", "udfs") for file in (ROOT / root).rglob("[!_]*.py")]
    names = Counter(file.name for file in modules if file.parent.name not in plug_ins)
    names.update({file.name for file in modules if file.parent.name in plug_ins})
    assert [name for name, count in names.items() if count > 1] == []
