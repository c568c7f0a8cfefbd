"""Results as upserts into MongoDB. Writing them twice changes nothing, and drops nothing."""

import uuid
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.storage.mongo_address import MongoAddress, is_mongodb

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
    address: MongoAddress

    @staticmethod
    def of(written: str, source: str) -> "MongoSink":
        """Fail now, and not after hours of work."""
        address = MongoAddress.of(written)
        with address.opened() as collection:
            collection.find_one()
        sink = MongoSink(address)
        targets = (address, sink._of_counts) if is_mongodb(source) else ()
        if any(MongoAddress.of(source).is_same_collection(target) for target in targets):
            raise InputError("--to-mongo would write to the input's own collection. Name another.")
        return sink

    @property
    def _of_counts(self) -> MongoAddress:
        return replace(self.address, collection=f"{self.address.collection}_entity_counts")

    def write(
        self, tweets: DataFrame, counts: DataFrame, output: str, day: str | None, share_ids: bool
    ) -> None:
        # Different texts can share an id.
        own_id = F.concat_ws(":", "id", F.lower(F.hex(F.xxhash64("text"))))
        if share_ids:
            # So can one text, from two authors or at two times.
            is_shared = F.count("*").over(Window.partitionBy(own_id)) > 1
            poster = F.lower(F.hex(F.xxhash64("author", "created_at")))
            own_id = F.concat_ws(":", own_id, F.when(is_shared, poster))
        _upsert(tweets.withColumn("_id", own_id), self.address)

        mark = uuid.uuid4().hex
        labels = {"output": F.lit(output), "day": F.lit(day).cast("string"), "written": F.lit(mark)}
        rows = counts.withColumns(labels).withColumn("_id", F.struct("output", "emotion", "key"))
        _upsert(rows, self._of_counts)
        with self._of_counts.opened() as collection:
            # This folder's earlier run may have had counts that are no more.
            collection.delete_many({"output": output, "written": {"$ne": mark}})


def _upsert(rows: DataFrame, address: MongoAddress) -> None:
    settings = address.for_spark(rows.sparkSession) | _UPSERTS
    rows.write.format("mongodb").options(**settings).mode("append").save()
