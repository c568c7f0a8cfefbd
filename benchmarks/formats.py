"""Write a corpus in each format, with the records of real exports as templates."""

import itertools
import json
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyarrow as pa
import pymongo

TWITTER = "%a %b %d %H:%M:%S %z %Y"
_ISO = "%Y-%m-%dT%H:%M:%S.000Z"
Writer = Callable[[pl.DataFrame, Path, Path], Path]


@contextmanager
def mongod() -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data:
        options = ["--dbpath", data, "--bind_ip", "127.0.0.1", "--port", str(port)]
        server = subprocess.Popen(["mongod", *options], stdout=subprocess.DEVNULL)
        try:
            yield f"mongodb://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()


def write_mongodb(posts: pl.DataFrame, exports: Path, server: str) -> str:
    templates = itertools.cycle(_templates(exports / "api_v1.jsonl"))
    rows = posts.select("id", "text", pl.col("created_at").dt.strftime(TWITTER)).iter_rows()
    client: pymongo.MongoClient
    with pymongo.MongoClient(server) as client:
        collection: pymongo.collection.Collection = client.twitter[f"tweets{len(posts)}"]
        while some := list(itertools.islice(rows, 10_000)):
            collection.insert_many(
                template | {"id": int(id), "id_str": id, "text": text, "created_at": time}
                for (id, text, time), template in zip(some, templates, strict=False)
            )
        client.admin.command("fsync")
    return f"{server}/twitter.{collection.name}"


def _templates(file: Path) -> list[dict]:
    content = file.read_text()
    return json.loads(content if file.suffix == ".json" else f"[{','.join(content.splitlines())}]")


def _filled(posts: pl.DataFrame, templates: Iterable[dict], clock: str) -> Iterator[str]:
    """Put each post's id, text and time where the templates have <id>, <text> and <time>."""
    forms = [
        json.dumps(template, separators=(",", ":"))
        .replace("%", "%%")
        .replace('"<number>"', "%(id)s")
        .replace("<id>", "%(id)s")
        .replace('"<text>"', "%(text)s")
        .replace("<time>", "%(time)s")
        for template in templates
    ]
    rows = posts.select("id", "text", pl.col("created_at").dt.strftime(clock)).iter_rows()
    for (id, text, time), form in zip(rows, itertools.cycle(forms), strict=False):
        yield form % {"id": id, "text": json.dumps(text), "time": time}


def _lines(records: Iterable[str], file: Path, start: str = "", between: str = "\n") -> Path:
    with pa.output_stream(str(file), buffer_size=2**22) as stream:
        for number, record in enumerate(records):
            stream.write(((between if number else start) + record).encode())
        stream.write(b"]" if start else b"\n")
    return file


def _v1(posts: pl.DataFrame, exports: Path, **more: object) -> Iterator[str]:
    own = {"id": "<number>", "id_str": "<id>", "text": "<text>", "created_at": "<time>"} | more
    return _filled(posts, (each | own for each in _templates(exports / "api_v1.jsonl")), TWITTER)


def _like(name: str, **own: object) -> Callable[[pl.DataFrame, Path], Iterator[str]]:
    return lambda posts, exports: _filled(
        posts, (each | own for each in _templates(exports / name)), _ISO
    )


def _v2_pages(posts: pl.DataFrame, exports: Path) -> Iterator[str]:
    [page] = _templates(exports / "api_v2_pages.jsonl")
    own = {"id": "<id>", "text": "<text>", "created_at": "<time>"}
    tweets = _filled(posts, (each | own for each in page.pop("data")), _ISO)
    rest = json.dumps(page, separators=(",", ":"))[1:]
    while some := list(itertools.islice(tweets, 100)):
        yield f'{{"data":[{",".join(some)}],{rest}'


def _jetstream(posts: pl.DataFrame, exports: Path) -> Iterator[str]:
    events = _templates(exports / "bluesky_jetstream.jsonl")
    events = [each for each in events if "text" in each.get("commit", {}).get("record", {})]
    for event in events:
        event["commit"]["rkey"] = "<id>"
        event["commit"]["record"] |= {"text": "<text>", "createdAt": "<time>"}
    return _filled(posts, events, _ISO)


def _archive(posts: pl.DataFrame, _: Path) -> Iterator[str]:
    tweet = {"id_str": "<id>", "full_text": "<text>", "created_at": "<time>", "lang": "en"}
    return _filled(posts, [{"tweet": tweet | {"entities": {"hashtags": [], "urls": []}}}], TWITTER)


def _table(write: Callable[[pl.DataFrame, Path], object], name: str) -> Writer:
    def writer(posts: pl.DataFrame, _: Path, folder: Path) -> Path:
        write(posts.with_columns(pl.col("created_at").dt.replace_time_zone(None)), folder / name)
        return folder / name

    return writer


def _small_files(posts: pl.DataFrame, folder: Path) -> None:
    folder.mkdir()
    for number, some in enumerate(posts.iter_slices(200)):
        some.write_csv(folder / f"{number}.csv")


def _json(records: Callable[[pl.DataFrame, Path], Iterator[str]], name: str, *form: str) -> Writer:
    return lambda posts, exports, folder: _lines(records(posts, exports), folder / name, *form)


_V2 = _like("api_v2_flat.jsonl", id="<id>", text="<text>", created_at="<time>")
_SNSCRAPE = _like("snscrape.jsonl", id="<number>", content="<text>", date="<time>")
_MASTODON = _like("mastodon.json", id="<id>", uri="<id>", content="<text>", created_at="<time>")
WRITERS: dict[str, Writer] = {
    "Parquet": _table(pl.DataFrame.write_parquet, "a.parquet"),
    "CSV": _table(pl.DataFrame.write_csv, "a.csv"),
    "CSV, 200 rows a file": _table(_small_files, "many"),
    "xlsx": _table(lambda posts, file: posts.write_excel(file), "a.xlsx"),
    "Plain text": _table(
        lambda posts, file: _lines(posts["text"].str.replace_all(r"\s", " "), file), "a.txt"
    ),
    "API v1.1": _json(_v1, "a.jsonl"),
    "API v1.1, one zstd file": _json(_v1, "a.jsonl.zst"),
    "mongoexport, an array": _json(
        lambda posts, exports: _v1(posts, exports, id={"$numberLong": "<id>"}), "a.json", "[", ","
    ),
    "API v2 pages": _json(_v2_pages, "a.jsonl"),
    "API v2 flattened": _json(_V2, "a.jsonl"),
    "snscrape": _json(_SNSCRAPE, "a.jsonl"),
    "Archive": _json(_archive, "tweets.js", "window.YTD.tweets.part0 = [", ",\n"),
    "Jetstream, one gzip file": _json(_jetstream, "a.jsonl.gz"),
    "Mastodon, an array": _json(_MASTODON, "a.json", "[", ","),
}
