"""Results as upserts into MongoDB. Writing them twice changes nothing, and drops nothing."""

import uuid
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.storage.mongo_address import Address, is_mongodb

# Unless it is in the journal, a write that the server has confirmed is lost if it then crashes.
_UPSERTS = {
    "operationType": "replace",
    "upsertDocument": "true",
    "idFieldList": "_id",
    "ordered": "false",
    "writeConcern.w": "majority",
    "writeConcern.journal": "true",
}


@dataclass(frozen=True)
class MongoSink:
    address: Address

    @staticmethod
    def of(written: str, source: str) -> "MongoSink":
        """Fail now, and not after hours of work."""
        address = Address.of(written)
        if is_mongodb(source) and Address.of(source).is_same_collection(address):
            raise InputError("--to-mongo names the input's own collection. Name another.")
        with address.opened() as collection:
            collection.find_one()
        return MongoSink(address)

    def write(self, tweets: DataFrame, counts: DataFrame, output: str, day: str | None) -> None:
        # Different texts can share an id.
        own_id = F.concat_ws(":", "id", F.lower(F.hex(F.xxhash64("text"))))
        _upsert(tweets.withColumn("_id", own_id), self.address)

        of_counts = replace(self.address, collection=f"{self.address.collection}_entity_counts")
        mark = uuid.uuid4().hex
        labels = {"output": F.lit(output), "day": F.lit(day).cast("string"), "written": F.lit(mark)}
        rows = counts.withColumns(labels).withColumn("_id", F.struct("output", "emotion", "key"))
        _upsert(rows, of_counts)
        with of_counts.opened() as collection:
            # This folder's earlier run may have had counts that are no more.
            collection.delete_many({"output": output, "written": {"$ne": mark}})


def _upsert(rows: DataFrame, address: Address) -> None:
    settings = address.for_spark(rows.sparkSession) | _UPSERTS
    rows.write.format("mongodb").options(**settings).mode("append").save()
