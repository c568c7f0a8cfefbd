import csv
import io
import json
import time
from collections import Counter
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodmap_udfs.ingest.csv_records import Columns, csv_records
from moodmap_udfs.ingest.json_records import json_documents
from moodmap_udfs.ingest.plain_csv import csv_batches
from moodmap_udfs.ingest.records import BadRecord, FileParser, line_records

COLUMNS = Columns(("id", "text"), (1, 0), 2)
PARSERS = {
    "csv": lambda chunks, encoding="utf-8": csv_records(
        chunks, encoding=encoding, line_end="\n", separator=",", quoting="doubled", columns=COLUMNS
    ),
    "json": lambda chunks, encoding="utf-8": json_documents(chunks, encoding=encoding),
    "plain": lambda chunks: line_records(chunks, encoding="utf-8", line_end="\n"),
}
letters = st.one_of(st.sampled_from('{}[]",:\\ \n'), st.characters(codec="utf-8"))
texts = st.text(letters, max_size=30)
sizes = st.integers(1, 50)
encodings = st.sampled_from(["utf-8", "utf-16", "gb18030"])


def cut(content, size):
    return (content[start : start + size] for start in range(0, len(content), size))


@given(st.lists(texts.filter(lambda text: not {"\r", "\ufeff"} & set(text))), sizes, encodings)
def test_what_a_csv_writer_wrote_is_read_back(posts, size, encoding):
    content = io.StringIO()
    csv.writer(content, quoting=csv.QUOTE_ALL).writerows([COLUMNS.header, *enumerate(posts)])
    records = PARSERS["csv"](cut(content.getvalue().encode(encoding), size), encoding)
    assert list(records) == [(post, str(number)) for number, post in enumerate(posts)]


cells = st.sampled_from(
    [
        "",
        " ",
        "a",
        "é b",
        "text",
        "12",
        " a",
        ' "a"',
        '"a\rb"',
        '"a,b"',
        '"a""b"',
        '"a\r\nb"',
        '"a\n3,b"',
        'a"b',
        '""',
    ]
)
oddities = st.sampled_from(["\n", "id,text\n", '"', "\r", "\ufeff", "\udcff", "a,b,c\n", " ", "\0"])
plain_rows = st.tuples(cells, st.just(","), cells, st.sampled_from(["\n", "\r\n"])).map("".join)


@settings(max_examples=500)
@given(
    st.sampled_from(["", "\ufeff", "title,\n"]),
    st.lists(st.one_of(*[plain_rows] * 4, oddities)),
    sizes,
    st.sampled_from(",\t"),
)
def test_arrow_reads_plain_rows_as_python_would(start, rows, size, separator):
    content = f"{start}id,text\n{''.join(rows)}".replace(",", separator).encode(
        errors="surrogateescape"
    )
    dialect = {"encoding": "utf-8", "line_end": "\n", "separator": separator, "quoting": "doubled"}
    found = Counter()
    for each in csv_batches(cut(content, 3 * size), columns=COLUMNS, **dialect):
        found.update(
            zip(*each.to_pydict().values(), strict=True)
            if isinstance(each, pa.RecordBatch)
            else [each]
        )
    assert found == Counter(csv_records(iter([content]), columns=COLUMNS, **dialect))


@given(st.lists(texts), sizes, encodings, st.sampled_from([None, 2]), st.booleans())
def test_what_a_json_writer_wrote_is_read_back(posts, size, encoding, indent, is_array):
    documents = [{"text": post, "user": {"tags": [post]}} for post in posts]
    parts = [documents] if is_array else documents
    content = "\n".join(json.dumps(part, indent=indent, ensure_ascii=False) for part in parts)
    records = PARSERS["json"](cut(content.encode(encoding), size), encoding)
    assert [json.loads(written) for (written,) in records] == documents


elements = st.sampled_from(
    [
        *['{"id": 1, "text": "é"}'] * 4,
        '{"id": 2, "seen": [{"id": 3},{"id": 4}]}',
        '{"id": 5, "text": ",{\\"id\\": 6}]"}',
        '{"id": 7, "text": "a\tb", "score": NaN}',
        '{"id": 8, "text": "cut',
        "9",
        '[{"id": 10}]',
    ]
)


@settings(max_examples=300)
@given(st.lists(elements, max_size=12), st.sampled_from([",", ", ", ",\n  "]), sizes)
def test_an_array_that_is_skimmed_gives_what_its_objects_would_one_by_one(written, comma, size):
    content = f"[{comma.join(written)}]".encode()
    skimmed = list(PARSERS["json"](cut(content, 10 * size)))
    with mock.patch("moodmap_udfs.ingest.json_records._MOST_CUTS", 0):
        assert skimmed == list(PARSERS["json"](cut(content, 10 * size)))


@pytest.mark.parametrize("kind", PARSERS)
@given(st.lists(st.one_of(texts.map(str.encode), st.binary(max_size=3))), sizes)
def test_any_bytes_give_the_same_records_whatever_the_batches(kind, parts, size):
    pieces = (b"id,text\n" + b"".join(parts)).split(b"\n")
    table = pa.table({"file": ["a"] * len(pieces) + ["b"] * len(pieces), "piece": pieces * 2})

    def parsed(batch_size):
        parser = FileParser(PARSERS[kind], 1 + (kind == "csv"))
        batches = parser.read_pieces(table.to_batches(batch_size), separator=b"\n", members={})
        return [row for batch in batches for row in batch.to_pylist()]

    assert parsed(size % 5 + 1) == parsed(1000)


def test_a_lone_carriage_return_does_not_end_a_row():
    assert list(PARSERS["csv"](iter([b"id,text\n1,a\rb\n"]))) == [("a b", "1")]


def test_a_broken_object_on_one_line_costs_no_other():
    content = b'[{"id": 1, "user": {"id": 7}}, {"id": 2 "user": {"id": 7}}, {"id": 3}]'
    assert [type(each) for each in PARSERS["json"](iter([content]))] == [tuple, BadRecord, tuple]


def test_an_object_far_past_the_limit_is_one_bad_row(monkeypatch):
    monkeypatch.setattr("moodmap_udfs.ingest.json_records.MAX_LINE", 1000)
    content = b'[{"id": 1},\n{"id": "' + b"a" * 50_000 + b'"},\n{"id": 3}]'
    records = PARSERS["json"](cut(content, 500))
    assert [each[0] for each in records] == ['{"id": 1}', "too_long", '{"id": 3}']


@pytest.mark.parametrize(
    ("kind", "unit"),
    [
        *(("csv", unit) for unit in ('1,"a\n', 'x",y,"z\n', '"', "a", "a\rb\n")),
        *(("json", unit) for unit in ('{"a":', '{"a\n', "[", '{"a":1}', "x\n", '{"a":"b')),
        ("plain", "a"),
    ],
)
def test_repetition_does_not_make_parsing_quadratic(kind, unit):
    def seconds(repeats):
        started = time.process_time()
        list(PARSERS[kind](cut(b"id,text\n" + unit.encode() * repeats, 4096)))
        return time.process_time() - started

    # Sixteen times the input would take 256 times as long.
    assert seconds(160_000) < 64 * seconds(10_000) + 0.1


def test_a_file_that_ends_inside_a_character_has_a_bad_row():
    table = pa.table({"file": ["a"] * 2, "piece": ["café".encode(), "thé".encode()[:-1]]})
    parser = FileParser(PARSERS["plain"], 1, mends_bytes=True)
    [batch] = parser.read_pieces(table.to_batches(), separator=b"\n", members={})
    assert [batch[0].to_pylist(), batch[1].to_pylist()] == [
        ["café", None],
        [None, "wrong_encoding"],
    ]
