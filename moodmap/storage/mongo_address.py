"""A MongoDB collection's address, with credentials from the environment."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from moodmap.errors import InputError

if TYPE_CHECKING:
    from pymongo.collection import Collection
    from pyspark.sql import SparkSession

_REDACTION = "spark.sql.redaction.options.regex"
_ADDRESS = re.compile(
    r"(?P<scheme>mongodb(?:\+srv)?://)(?P<hosts>[^/]+)/"
    r"(?P<database>[^.?/]+)\.(?P<collection>[^?]+)(?P<query>\?.*|)"
)
_USER, _PASSWORD = "MOODMAP_MONGODB_USER", "MOODMAP_MONGODB_PASSWORD"


def is_mongodb(source: str) -> bool:
    return source.startswith(("mongodb://", "mongodb+srv://"))


@dataclass(frozen=True)
class MongoAddress:
    written: str
    database: str
    collection: str
    uri: str = field(repr=False)

    @staticmethod
    def of(written: str) -> "MongoAddress":
        if "@" in written:
            raise InputError(
                "A password in the address would show in process lists and logs. "
                f"Set {_USER}, and {_PASSWORD} or {_PASSWORD}_FILE, instead."
            )
        parts = _ADDRESS.fullmatch(written)
        if parts is None:
            raise InputError(
                f"{written} names no collection. Write mongodb://host/database.collection."
            )
        uri = f"{parts['scheme']}{_credentials()}{parts['hosts']}/{parts['query']}"
        return MongoAddress(written, unquote(parts["database"]), unquote(parts["collection"]), uri)

    def is_same_collection(self, other: "MongoAddress") -> bool:
        """Ask the servers, since one has many addresses. A view is the collection that it shows."""
        if self.database != other.database:
            return False
        return self.identity() == other.identity()

    def identity(self) -> object:
        """Give the collection's UUID or, where the server will not tell it, its name."""
        from pymongo.errors import OperationFailure

        name = self.collection
        with self.opened() as collection:
            try:
                while found := next(
                    collection.database.list_collections(filter={"name": name}), {}
                ):
                    if found["type"] != "view":
                        return found["info"].get("uuid", name)
                    name = found["options"]["viewOn"]
            except OperationFailure:
                return name
        return name

    def for_spark(self, spark: "SparkSession") -> dict[str, str]:
        """Make the session ready for the connector, and give its options."""
        from moodmap.spark.jars import (
            MONGODB,  # `collect` needs no PySpark
            require_jars,  # `collect` needs no PySpark
        )

        require_jars(spark, MONGODB)
        # Spark's own pattern does not match `connection.uri`, which holds the password.
        hidden = spark.conf.get(_REDACTION, "(?i)url")
        if "uri" not in str(hidden):
            spark.conf.set(_REDACTION, f"{hidden}|uri")
        names = {"database": self.database, "collection": self.collection}
        return {"connection.uri": self.uri, **names}

    @contextmanager
    def opened(self) -> Iterator["Collection"]:
        from pymongo import MongoClient  # most runs never need it
        from pymongo.errors import PyMongoError

        try:
            client: MongoClient
            with MongoClient(
                self.uri, tz_aware=True, datetime_conversion="DATETIME_AUTO"
            ) as client:
                yield client[self.database][self.collection]
        except PyMongoError as error:
            cause = (getattr(error, "details", None) or {}).get("codeName", type(error).__name__)
            raise InputError(
                f"Cannot use {self.written} ({cause}). Check that the server is up and, if it "
                f"asks for them, {_USER} and {_PASSWORD}."
            ) from None  # the cause may quote the password


def _credentials() -> str:
    if not (user := os.environ.get(_USER)):
        return ""
    password = os.environ.get(_PASSWORD, "")
    if file := os.environ.get(f"{_PASSWORD}_FILE"):
        try:
            password = Path(file).read_text().rstrip("\r\n")
        except OSError as error:
            raise InputError(
                f"Cannot read {file}: {error.strerror}. Check {_PASSWORD}_FILE."
            ) from error
    return f"{quote(user, safe='')}:{quote(password, safe='')}@"
