import itertools
import json
import os
import random
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import hypothesis
import polars as pl
import pyarrow as pa
import pymongo
import pytest

from moodmap.cli import main
from moodmap.cli.flags import app
from moodmap.entities.alias_files import read_aliases
from moodmap.entities.tagger_folders import load_tagger
from moodmap.spark.session import changed_settings, start_session
from moodmap_udfs.annotate import entities_of
from moodmap_udfs.entities.engines.senna import Senna
from moodmap_udfs.text.model_input import ModelInput
from moodmap_udfs.text.tokens import split

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def spark():
    # Tests that ask for `as_for_many_tweets` run with the settings for large inputs.
    return start_session(
        {"spark.master": "local[2]", "spark.sql.shuffle.partitions": "2"}, is_small=True
    )


@pytest.fixture
def as_for_many_tweets(spark):
    """Generate code and plan adaptively, as Spark does on any input that is not small."""
    settings = {
        "spark.sql.codegen.wholeStage": "true",
        "spark.sql.codegen.factoryMode": "CODEGEN_ONLY",
        "spark.sql.adaptive.enabled": "true",
        "spark.sql.shuffle.partitions": "8",
    }
    with changed_settings(spark, settings):
        yield


@pytest.fixture
def moodmap(spark, capsys):
    """Run a command on the shared session, and return what it printed."""

    def run(*arguments):
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def posts():
    """Posts whose verb gives their quadrant away, and which end in a hashtag of it."""
    cues = {
        "HappyActive": (["won", "celebrating", "dancing"], "#excited"),
        "HappyInactive": (["napping", "sipping", "lounging"], "#relaxed"),
        "UnhappyActive": (["shouting", "slamming", "fighting"], "#furious"),
        "UnhappyInactive": (["crying", "moping", "sighing"], "#gloomy"),
    }
    places = ["home", "work", "school", "sea", "dawn", "lunch", "night", "camp"]
    company = ["friends", "mum", "nobody", "everyone"]
    rows = [
        {"plain": f"{verb} at {place} with {who}", "tag": tag, "feeling": quadrant}
        for quadrant, (verbs, tag) in cues.items()
        for verb, place, who in itertools.product(verbs, places, company)
    ]
    random.Random(0).shuffle(rows)
    return pl.DataFrame(rows).with_columns(text=pl.col("plain") + " " + pl.col("tag"))


@pytest.fixture(scope="session")
def reviews():
    """Chinese posts whose last words give their label away."""
    opinions_of = {
        "positive": ["很干净", "非常舒服", "挺漂亮"],
        "negative": ["很脏", "非常糟糕", "不干净"],
        "neutral": ["在二楼", "有编号"],
    }
    parts = [
        ["今天", "昨晚", "这次", "上周"],
        ["北京", "武汉", "上海"],
        ["房间", "大厅", "餐厅", "浴室"],
    ]
    rows = [
        (f"{when}{city}的{room}{opinion}", label)
        for label, opinions in opinions_of.items()
        for when, city, room, opinion in itertools.product(*parts, opinions)
    ]
    return pl.DataFrame(rows, ["text", "label"], orient="row")


@pytest.fixture(scope="session")
def frame(spark):
    def make(table):
        return spark.createDataFrame(table.rows(), table.columns)

    return make


@pytest.fixture(scope="session")
def tag():
    """Find the entities of some texts without Spark, as `(text, type, key)`."""
    bundled = load_tagger()

    def find(*texts, tagger=bundled, aliases=None, ignore=None):
        texts, listed = pa.array(texts, pa.string()), read_aliases(aliases, ignore)
        found = entities_of(texts, ModelInput(split(texts), {}), Senna(tagger), listed)
        return [[tuple(entity.values())[:3] for entity in of_text] for of_text in found.to_pylist()]

    return find


@pytest.fixture(scope="session")
def annotated(spark):
    """Make annotated tweets of a table with `emotion`, `text` and `name`, which is one entity."""

    def make(table):
        name = pl.col("name")
        entity = pl.struct(text=name, type=pl.lit("ORG"), key=name.str.to_lowercase())
        entities = pl.concat_list(entity).list.head(name.is_not_null().cast(int))
        with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
            table.with_columns(entities=entities).write_parquet(file.name)
            return spark.read.parquet(file.name).localCheckpoint()

    return make


class MongoServer:
    def __init__(self, data, port):
        path = f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
        program = shutil.which("mongod", path=path)
        assert program, "mongod is not installed; scripts/test installs it"
        self.port = port
        self._command = [program, "--dbpath", data, "--port", str(port), "--auth"]
        self._command += ["--bind_ip", "127.0.0.1", "--nounixsocket"]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)

    def kill(self):
        self._process.kill()
        self._process.wait()


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def mongo_server(free_port):
    with tempfile.TemporaryDirectory() as data:
        server = MongoServer(data, free_port())
        yield server
        server.kill()


@pytest.fixture(scope="session")
def mongod(mongo_server):
    """A real server with authentication on. Yields its address, a client, and the credentials."""
    user, password, port = "analyst", "p@ss/w0rd:tester", mongo_server.port
    with pymongo.MongoClient("127.0.0.1", port) as first:
        first.admin.command("createUser", user, pwd=password, roles=["root"])
    with pymongo.MongoClient("127.0.0.1", port, username=user, password=password) as client:
        yield f"mongodb://127.0.0.1:{port}", client, user, password


@pytest.fixture
def database(mongod, monkeypatch):
    address, client, user, password = mongod
    monkeypatch.setenv("MOODMAP_MONGODB_USER", user)
    monkeypatch.setenv("MOODMAP_MONGODB_PASSWORD", password)
    yield f"{address}/twitter", client.twitter
    client.drop_database("twitter")


@pytest.fixture(scope="session")
def tiny_bert():
    """Save a BERT with random weights, whose vocabulary is the words given."""
    import transformers

    def save(folder, words, kind, **settings):
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(words))]
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
        config = transformers.BertConfig(
            vocab_size=len(pieces), num_hidden_layers=1, **sizes, **settings
        )
        transformers.set_seed(0)
        getattr(transformers, kind)(config).save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def documented():
    """The words of each example of a command, from the README, the manual and every `--help`."""
    pages = (page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
    blocks = (block for page in pages for block in re.findall(r"```sh\n(.*?)```", page, re.S))
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines()]
    for name in (name for name in app if not name.startswith("-")):
        [example] = re.findall("Example: (.*)", app[name].default_command.__doc__)
        lines.append(example)
    examples = (shlex.split(line, comments=True) for line in lines if line.startswith("moodmap "))
    return list(dict.fromkeys(tuple(words[1:]) for words in examples))


def check_example(words, printed, posts):
    """Check what a documented command printed and wrote, given the posts of `run_examples`."""
    command, options = words[0], dict(itertools.pairwise(words))
    usual = {"demo": "moodmap-demo", "promote": options.get("--to")}.get(command)
    out = Path(options.get("--out") or usual or words[1])
    if command == "explain":
        assert re.match("Unhappy.*Entities: @united", printed, re.S)
    elif command in ("train", "evaluate"):
        metrics = json.loads((out / "metrics.json").read_text())
        assert f"macro-F1 {metrics['macro_f1']:.3f}" in printed
        # The posts have no emoji, and stances.csv has labels that no text explains.
        if "emoji" in words or "stances.csv" in words:
            assert metrics["accuracy"] < 0.6
        else:
            assert metrics["accuracy"] > 0.9, words
    elif command == "compare":
        assert pl.read_csv(out / "comparison.csv")["macro_f1"].max() > 0.9
    elif command == "promote":
        assert ("\nPromoted" in printed) == (out / "model.json").exists()
        assert re.search(r"macro-F1 [\d.]+ against", printed)
    else:
        out /= f"date={options['--date']}" if "--date" in options else ""
        check_tweets(words, out / "report" if words[:2] == ("report", "days") else out, posts)


def check_tweets(words, out, posts):
    run = json.loads((out / "run.json").read_text())
    source = Path(run["settings"]["input"])
    is_of_posts = source.stem not in ("few", "weibo", "demo-model-written")
    assert run["rows"]["kept"] == len(posts if is_of_posts else pl.read_csv(source))
    assert (out / "report.html").exists() == (words[0] in ("run", "report", "demo"))
    if words[0] == "translate":
        assert pl.read_parquet(out / "tweets")["translation"].str.contains(" mit ").all()
    if is_of_posts and run["models"].get("emotion", {}).get("name") == "bundled":
        assert run["emotions"] == {"Neutral": 0} | dict(posts["feeling"].value_counts().rows())
        if (out / "report.html").exists():
            names = pl.read_parquet(out / "entity_counts").group_by("key").agg(pl.sum("tweets"))
            found = dict(names.rows())
            wanted = {"narendramodi": 160} if "--aliases" in words else {}
            wanted["denver"] = None if run["settings"].get("ignore") else 160
            assert {key: found.get(key) for key in wanted} == wanted


@pytest.fixture
def run_examples(moodmap, documented, posts, reviews, database, tmp_path, monkeypatch):
    """Run some examples, in a folder and beside a collection that have whatever they name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "conf", "conf")
    side = pl.col("feeling").str.starts_with("Happy")
    tweets = posts.head(160).select(
        "feeling",
        # The names come late, since tweets that start alike are held out together.
        text=pl.col("text").str.replace(" with ", " in Denver with Modi and "),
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
    Path("posts").mkdir()
    tweets.write_parquet("posts/a.parquet")
    reviews.filter(pl.col("label") != "neutral").write_csv("weibo.csv")
    Path("hu-liu").mkdir()
    small = {
        "few.csv": "text\nI am happy with this hotel.\nWe had dinner with our friends.\n",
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

    def run(is_wanted):
        # `collect` and a tagger's training have theirs beside their servers and teachers.
        own = (words for words in documented if words[0] != "collect" and "tagger" not in words)
        examples = list(filter(is_wanted, own))
        for words in examples:
            local = (word.replace("mongodb://localhost/twitter", database[0]) for word in words)
            check_example(words, moodmap(*local), tweets)
            if words[0] == "ingest":
                moodmap("classify", "out", "--out", "out")
        return len(examples)

    return run
