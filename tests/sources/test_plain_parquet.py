"""Parquet that workers read themselves gives what the usual way through the reader gives."""

import json
from datetime import UTC, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from moodmap.commands import tweet_steps
from moodmap_udfs.runtime.part_reader import Part, read_shares

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
PLAIN = {
    "text": "Lovely day in Oslo",
    "created_at": NOON,
    "lang": "en",
    "author": "kit",
    "is_retweet": False,
    "team": "a",
}
ODD = [
    {"text": None},
    {"text": " \u3000"},
    {"text": "   NA         "},
    {"text": "x" * 200_001},
    {"text": " starts with a space"},
    {"text": "RT @kit: stuck in Denver"},
    {"text": "I donâ€™t love Paris"},
    {"text": "cafÃ© in Rome", "author": " ann "},
    {"text": "Â\xa0"},
    {"created_at": datetime(1899, 12, 30, tzinfo=UTC)},
    {"created_at": None, "lang": None, "author": None, "is_retweet": None, "team": None},
    {"lang": "", "author": "None", "team": "N/A"},
    {"is_retweet": True},
    {"id": "0"},
    {"id": "1", "author": "ann"},
    {"id": "6", "text": "I don’t love Paris"},
]


def write(folder, rows, **types):
    table = pa.Table.from_pylist(
        [{"id": str(number), **PLAIN, **row} for number, row in enumerate(rows)]
    )
    table = table.cast(
        pa.schema((name, types.get(name, table[name].type)) for name in table.schema.names)
    )
    folder.mkdir()
    pq.write_table(table[:7], folder / "a b.parquet", row_group_size=3)
    pq.write_table(table[7:], folder / "c.parquet")
    return folder


@pytest.fixture
def both_ways(moodmap, tmp_path, monkeypatch):
    """Check that the results agree. Give the rows' counts, and whether the short way was taken."""

    def compare(command, source):
        found, find = [], tweet_steps.find_plain_rows
        results = []
        for way in (lambda *given: found.append(find(*given)) or found[0], lambda *given: None):
            monkeypatch.setattr(tweet_steps, "find_plain_rows", way)
            moodmap(command, source, "--keep", "team", "--out", out := tmp_path / str(len(results)))
            run = json.loads((out / "run.json").read_text())
            tables = [
                pl.read_parquet(out / name / "*.parquet").drop("confidence", strict=False)
                for name in ("tweets", "rejected")
            ]
            rows = [(table.schema, sorted(table.rows(), key=repr)) for table in tables]
            results.append(
                (
                    rows,
                    {key: run[key] for key in run.keys() - {"seconds", "stamps"}},
                    sorted(each.name for each in out.iterdir()),
                )
            )
        for short, usual in zip(*results, strict=True):
            assert short == usual
        return run, found[0] is not None

    return compare


@pytest.mark.parametrize("command", ["ingest", "classify"])
def test_odd_rows_go_the_usual_way(both_ways, tmp_path, command):
    run, is_short = both_ways(command, write(tmp_path / "in", [{}, {}, *ODD]))
    assert is_short
    assert run["rows"]["dropped"] == {"duplicate": 1, "empty": 4, "too_long": 1}
    assert run["repaired"] == {"mojibake": 3}


@pytest.mark.parametrize(
    "types",
    [
        {"id": pa.int64(), "created_at": pa.timestamp("ms"), "text": pa.large_string()},
        {"lang": pa.dictionary(pa.int32(), pa.string())},
    ],
)
def test_columns_of_other_types(both_ways, tmp_path, types):
    run, is_short = both_ways("ingest", write(tmp_path / "in", [{}] * 9, **types))
    assert is_short and run["rows"]["kept"] == 9


@pytest.mark.parametrize("odd", ["0.0", " 0", None, "NA"])
def test_an_id_that_the_reader_changes_sends_all_rows_the_usual_way(both_ways, tmp_path, odd):
    assert not both_ways("ingest", write(tmp_path / "in", [*[{}] * 9, {"id": odd}]))[1]


def test_a_text_that_is_not_utf8_stops_no_job(moodmap, tmp_path):
    texts = pa.array([b"Lovely day in Oslo", b"Lovely \xff day in Oslo \xe2"], pa.binary()).view(
        pa.string()
    )
    pq.write_table(pa.table({"id": ["1", "2"], "text": texts}), tmp_path / "in.parquet")
    moodmap("run", tmp_path / "in.parquet", "--out", tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out/entity_counts/*.parquet")["tweets"].sum() == 2
    assert pl.read_parquet(tmp_path / "out/tweets/*.parquet")["text"].str.contains("Oslo").all()


@pytest.mark.parametrize("count", [1, 2, 7, 40_000])
def test_shares_hold_each_row_once(tmp_path, count):
    sizes, parts = [20_000, 0, 5], []
    for number, size in enumerate(sizes):
        rows = pa.array(range(sum(sizes[:number]), sum(sizes[:number]) + size), pa.int64())
        pq.write_table(pa.table({"n": rows}), path := tmp_path / str(number), row_group_size=9000)
        parts.append(Part(str(path), size))
    wanted = range(count) if count < 10 else [0, 1, count - 1]
    batches = read_shares(
        iter([pa.record_batch({"id": wanted})]),
        parts=parts,
        count=count,
        names={"n": "n"},
        schema=pa.schema({"n": pa.int64()}),
    )
    expected = range(sum(sizes)) if count < 10 else [0, sum(sizes) - 1]
    assert [n for batch in batches for n in batch["n"].to_pylist()] == list(expected)
