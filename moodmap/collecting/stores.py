"""Where collected posts go, each once, with a note of the times that each query has covered."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError

from moodmap.errors import OutputError
from moodmap.storage.mongo_address import MongoAddress, is_mongodb
from moodmap.storage.paths import has_scheme

Intervals = list[list[float]]  # half-open ranges of Unix time, in order and apart

_POSTS_A_FILE = 5_000
_PROGRESS = "_collect.json"
_DUPLICATE_KEY = 11000


class Store(Protocol):
    def add(self, posts: Mapping[str, dict[str, Any]]) -> int:
        """Store those posts that are new, by id, and count them."""

    def covered(self, query: str) -> Intervals: ...

    def cover(self, query: str, intervals: Intervals) -> None: ...


@contextmanager
def opened_store(out: str, schema: pa.Schema) -> Iterator[Store]:
    if is_mongodb(out):
        with MongoAddress.of(out).opened() as collection:
            yield _MongoStore(collection)
        return
    folder = Path(out)
    if has_scheme(out) or folder.is_file():
        raise OutputError(f"Cannot collect into {out}. Give --out a local folder or MongoDB.")
    if any(folder.glob("[!.]*")) and not (folder / _PROGRESS).exists():
        raise OutputError(f"{out} holds files that are not from collect. Give --out a new folder.")
    try:
        # The system frees this lock when its process dies.
        with FileLock(folder / ".lock", blocking=False):
            yield _ParquetStore(folder, schema)
    except Timeout as error:
        raise OutputError(f"Another collect is writing to {out}. Let it finish.") from error
    except OSError as error:
        raise OutputError(
            f"Cannot write to {out}: {error.strerror}. Mend that, and run again."
        ) from error


class _MongoStore:
    def __init__(self, posts: Collection) -> None:
        self._posts, self._progress = posts, posts.database[f"{posts.name}_collect"]
        if posts.find_one() is None:  # progress means nothing once the posts have been deleted
            self._progress.delete_many({"covered": {"$exists": True}})

    def add(self, posts: Mapping[str, dict[str, Any]]) -> int:
        documents = [post | {"_id": id} for id, post in posts.items()]
        try:
            return len(self._posts.insert_many(documents, ordered=False).inserted_ids)
        except BulkWriteError as error:
            codes = {each["code"] for each in error.details["writeErrors"]}
            if codes != {_DUPLICATE_KEY} or error.details["writeConcernErrors"]:
                raise
            return error.details["nInserted"]

    def covered(self, query: str) -> Intervals:
        return (self._progress.find_one({"_id": query}) or {}).get("covered", [])

    def cover(self, query: str, intervals: Intervals) -> None:
        self._progress.replace_one({"_id": query}, {"covered": intervals}, upsert=True)


class _ParquetStore:
    """Writes each page at once, by replacing the latest file with a longer one."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        self._folder = folder
        self._schema = schema.append(pa.field("_id", pa.string())).append(
            pa.field("json", pa.string())
        )
        parts = sorted(folder.glob("part-*.parquet"))
        self._ids = {
            id for part in parts for id in pq.read_table(part, columns=["_id"])[0].to_pylist()
        }
        self._number = int(parts[-1].stem.removeprefix("part-")) + 1 if parts else 0
        self._latest = self._schema.empty_table()
        self._progress = json.loads((folder / _PROGRESS).read_text()) if parts else {}
        self._write(_PROGRESS, json.dumps(self._progress).encode())

    def add(self, posts: Mapping[str, dict[str, Any]]) -> int:
        new = {id: post for id, post in posts.items() if id not in self._ids}
        if not new:
            return 0
        if len(self._latest) >= _POSTS_A_FILE:
            self._number, self._latest = self._number + 1, self._schema.empty_table()
        rows = [post | {"_id": id, "json": json.dumps(post)} for id, post in new.items()]
        self._latest = pa.concat_tables([self._latest, pa.Table.from_pylist(rows, self._schema)])
        content = pa.BufferOutputStream()
        pq.write_table(self._latest, content)
        self._write(f"part-{self._number:06}.parquet", content.getvalue().to_pybytes())
        self._ids.update(new)
        return len(new)

    def covered(self, query: str) -> Intervals:
        return self._progress.get(query, [])

    def cover(self, query: str, intervals: Intervals) -> None:
        self._progress[query] = intervals
        self._write(_PROGRESS, json.dumps(self._progress).encode())

    def _write(self, name: str, content: bytes) -> None:
        unfinished = self._folder / ".unfinished"
        unfinished.write_bytes(content)
        unfinished.replace(self._folder / name)
