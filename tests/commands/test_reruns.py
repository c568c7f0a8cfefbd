import json
import threading

import polars as pl
import pytest

from moodmap import load_model, save_model
from moodmap.errors import OutputError
from moodmap.spark.internals import persist
from moodmap.storage import locks, transaction
from moodmap.storage.layouts import MODEL
from moodmap.storage.paths import locate

POSTS = "id,text\n1,Back in Canada #happy\n2,Stuck in Chicago #furious\n"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    return tmp_path / "posts.csv"


def parts(folder):
    return {
        name: {file.name for file in (folder / name).glob("part-*")}
        for name in ("tweets", "entity_counts")
    }


def names(folder):
    return set(pl.read_csv(folder / "top_entities.csv")["name"])


def fail(*_, **__):
    raise RuntimeError("stopped")


def test_a_rerun_does_only_what_has_changed(moodmap, source, tmp_path):
    out = tmp_path / "out"

    def redone(*options):
        before = parts(out)
        moodmap("run", source, "--out", out, *options)
        return [name for name, files in parts(out).items() if files != before[name]]

    assert redone() == ["tweets", "entity_counts"]
    marker = (out / "run.json").read_text()
    assert redone() == []
    assert (out / "run.json").read_text() == marker
    assert redone("--no-examples") == ["entity_counts"]
    (out / "report.html").unlink()
    assert redone("--no-examples") == ["entity_counts"]
    source.write_text(POSTS.replace("Canada", "Lisbon"))
    assert redone() == ["tweets", "entity_counts"]
    (tmp_path / "ignore").write_text("Chicago")
    assert redone("--ignore", tmp_path / "ignore") == ["tweets", "entity_counts"]
    assert names(out) == {"Lisbon"}


def test_a_failed_run_is_gone_on_from(moodmap, source, tmp_path, monkeypatch):
    out = tmp_path / "out"
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr("moodmap.report.page.render_report", fail)
        moodmap("run", source, "--out", out)
    assert transaction.results_in(locate(out)) == []
    monkeypatch.setattr("moodmap.sources.reader.ingest", fail)
    moodmap("run", source, "--out", out)
    assert names(out) == {"Canada", "Chicago"}
    assert not list(out.glob("_*"))


def test_spark_nlp_goes_on_from_its_finished_parts(moodmap, source, tmp_path, monkeypatch):
    from moodmap.entities.spark_nlp import engine

    source.write_text("text\n" + "".join(f"Day {n} in Rome was good\n" for n in range(8)))
    tag, tagged = engine._tag, []

    def tag_all_but_the_second(texts, pipeline):
        tagged.append(texts.count())
        return fail() if len(tagged) == 2 else tag(texts, pipeline)

    monkeypatch.setattr(engine, "_TEXTS_A_TASK", 4)
    monkeypatch.setattr(engine, "_tag", tag_all_but_the_second)
    command = ("run", source, "--ner", "spark-nlp", "--out", tmp_path / "out")
    with pytest.raises(RuntimeError):
        moodmap(*command)
    moodmap(*command)
    assert sum(tagged) - tagged[1] == 8
    assert pl.read_csv(tmp_path / "out/top_entities.csv").filter(name="Rome")["tweets"].sum() == 8


@pytest.mark.parametrize("stop_at", range(1, 22))
def test_a_swap_that_stops_anywhere_leaves_the_old_or_the_new(tmp_path, monkeypatch, stop_at):
    out, kind, steps = locate(tmp_path), type(locate(tmp_path)), []

    def write(version):
        content = json.dumps({"format_version": version}).encode()
        files = ("classifier/a", "metrics.json", "model.json")
        transaction.write_folder(out, MODEL, dict.fromkeys(files, content))

    def stopping(step):
        def run(*arguments):
            steps.append(step)
            return fail() if len(steps) >= stop_at else step(*arguments)

        return run

    write(0)
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        for name in ("move", "delete"):
            patch.setattr(kind, name, stopping(getattr(kind, name)))
        write(1)
    files = transaction.read_snapshot(out, MODEL)
    assert (len(files), len(set(files.values()))) == (3, 1)


@pytest.mark.parametrize(
    "lock", [locks.locked, lambda folder: locks._Lease(folder).held()], ids=["system", "lease"]
)
def test_two_runs_take_turns(tmp_path, monkeypatch, lock):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.1)
    events = []

    def run():
        with lock(locate(tmp_path)):
            events.append("in")
            threading.Event().wait(0.2)
            events.append("out")

    threads = [threading.Thread(target=run) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert events == ["in", "out"] * 4


def test_a_dead_lease_is_taken_over_and_its_owner_cannot_finish(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.02)
    stalled = locks._Lease(locate(tmp_path))
    stalled._acquire()
    with locks._Lease(locate(tmp_path)).held(), pytest.raises(OutputError, match="took over"):
        stalled._check()


def test_rows_that_an_executor_loses_are_computed_again(spark):
    numbers = persist(spark.range(10))
    numbers.count()
    stored = numbers._jdf.queryExecution().analyzed().rdd()
    blocks = spark.sparkContext._jsc.sc().env().blockManager()
    first = spark._jvm.org.apache.spark.storage.RDDBlockId(stored.id(), 0)
    assert blocks.getStatus(first).isDefined()
    blocks.removeRdd(stored.id())
    assert blocks.getStatus(first).isEmpty()
    assert numbers.count() == 10


def test_results_are_upserted_and_a_changed_collection_is_read_again(moodmap, database, tmp_path):
    address, twitter = database
    twitter.tweets.insert_many(
        [{"id": 1, "text": "Back in Canada #happy"}, {"id": 1, "text": "In Lisbon #sad"}]
    )
    twitter.results.insert_one({"_id": "mine"})
    twitter.results.create_index("emotion")
    command = ("run", f"{address}.tweets", "--to-mongo", f"{address}.results", "--out", tmp_path)
    moodmap(*command)
    first = list(twitter.results.find().sort("_id")), parts(tmp_path)
    moodmap(*command)
    assert (list(twitter.results.find().sort("_id")), parts(tmp_path)) == first
    assert [
        each["entities"][0]["key"] for each in twitter.results.find({"id": "1"}).sort("text")
    ] == ["canada", "lisbon"]
    assert len(first[0]) == 3
    assert "emotion_1" in twitter.results.index_information()

    twitter.tweets.update_one({"text": "In Lisbon #sad"}, {"$set": {"text": "In Chicago #sad"}})
    moodmap(*command)
    assert (
        set(twitter.results_entity_counts.distinct("name"))
        == names(tmp_path)
        == {"Canada", "Chicago"}
    )
    with pytest.raises(SystemExit, match="input's own collection"):
        moodmap(*command[:3], f"{address}.tweets", "--out", tmp_path)


def test_equal_posts_of_two_authors_under_one_id_are_two_documents(moodmap, database, tmp_path):
    address, twitter = database
    (tmp_path / "in.csv").write_text("id,text,author\n1,well done,kim\n1,well done,lee\n2,hi,kim\n")
    moodmap("run", tmp_path / "in.csv", "--to-mongo", f"{address}.results", "--out", tmp_path / "o")
    assert sorted(each["_id"].count(":") for each in twitter.results.find()) == [1, 2, 2]


def test_a_model_is_read_whole_while_it_is_replaced(tmp_path, monkeypatch):
    out, read, waiting = locate(tmp_path), type(locate(tmp_path)).read, []

    def write(version):
        files = ("classifier/a", "metrics.json", "model.json")
        transaction.write_folder(
            out, MODEL, dict.fromkeys(files, b'{"format_version": %d}' % version)
        )

    def read_and_promote(file):
        content = read(file)
        if file.path.endswith("classifier/a") and waiting:
            write(waiting.pop())
        return content

    write(0)
    waiting.append(1)
    monkeypatch.setattr(type(out), "read", read_and_promote)
    assert list(transaction.read_snapshot(out, MODEL).values()) == [b'{"format_version": 1}'] * 3


def test_a_file_in_a_model_folder_is_no_part_of_the_model(tmp_path):
    save_model(load_model(), tmp_path)
    (tmp_path / "classifier/notes.txt").write_text("mine")
    assert load_model(tmp_path).id == load_model().id
    save_model(load_model("emoji"), tmp_path)
    assert sorted(file.name for file in tmp_path.glob("classifier/*")) == [
        "emotions.json",
        "notes.txt",
    ]
