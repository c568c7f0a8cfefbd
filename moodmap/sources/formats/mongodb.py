"""A MongoDB collection, through the official Spark connector."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from bson import json_util
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.filters import Filters
from moodmap.sources.pushdown import Condition, conditions
from moodmap.sources.schema.discovered import DiscoveredSchema, Field, dotted
from moodmap.sources.schema.mapping import choose_fields
from moodmap.sources.schema.projection import (
    REJECT_REASON,
    ROW,
    SOURCE,
    SourceRows,
    select_fields,
    string_schema,
)
from moodmap.storage.mongo_address import MongoAddress

if TYPE_CHECKING:
    from pymongo.collection import Collection

_SAMPLE = 1000
_TYPES = {str: "string", datetime: "date", int: "number", bool: "bool"}
_ONE_PARTITION = "com.mongodb.spark.sql.connector.read.partitioner.SinglePartitionPartitioner"


def read_mongodb(spark: SparkSession, source: str, options: ReadOptions) -> SourceRows:
    address = MongoAddress.of(source)
    with address.opened() as collection:
        # The connector's own sample is random, and two runs could then choose different fields.
        sample = list(collection.find(limit=_SAMPLE))
        if not sample:
            raise InputError(f"{source} has no documents. Check the database and collection names.")
        # The connector splits by ranges of `_id`, and a range leaves out ids of other types.
        settings = {} if _has_one_type_of_id(collection) else {"partitioner": _ONE_PARTITION}
    fields = choose_fields(DiscoveredSchema.of_documents(sample), options, source)

    def examples(first: Field, second: Field) -> list[tuple[Any, Any]]:
        pairs = ((_value(document, first), _value(document, second)) for document in sample)
        return [pair for pair in pairs if None not in pair]

    schema = string_schema(fields.read())
    queries = [_as_query(each) for each in conditions(Filters.of(options), fields, examples)]
    pipeline: list[dict] = [{"$match": {"$and": queries}}] if queries else []
    # The connector would fetch the whole of `user` for one field of it.
    wanted = DiscoveredSchema.of_schema(schema).fields
    pipeline.append({"$project": {dotted(field): 1 for field in wanted}})
    settings |= {
        "aggregation.pipeline": json_util.dumps(
            pipeline, json_options=json_util.CANONICAL_JSON_OPTIONS
        ),
        "outputExtendedJson": "false",
        "mode": "PERMISSIVE",
        "columnNameOfCorruptRecord": ROW,
    }
    reader = spark.read.format("mongodb").options(**address.for_spark(spark), **settings)
    records = reader.schema(schema.add(ROW, "string")).load()
    described = {REJECT_REASON: F.when(F.col(ROW).isNotNull(), "malformed"), SOURCE: F.lit(source)}
    return select_fields(records.withColumns(described), fields, is_json=True)


def _has_one_type_of_id(collection: "Collection") -> bool:
    first, last = (collection.find_one({}, ["_id"], sort=[("_id", order)]) for order in (1, -1))
    kinds = (type((each or {}).get("_id")) for each in (first, last))
    return len({int if issubclass(kind, int | float) else kind for kind in kinds}) == 1


def _value(node: Any, field: Field) -> Any:
    for step in field:
        node = node.get(step) if isinstance(node, dict) else None
    return node


def _as_query(condition: Condition) -> dict[str, Any]:
    """Each alternative can use an index on the field."""
    tests: list[Any] = [None]
    for low, high in condition.ranges:
        ends = {"$gte": low, "$lt": high}
        tests.append({test: end for test, end in ends.items() if end is not None})
    own = {type(end) for ends in condition.ranges for end in ends}
    tests += [{"$type": name} for kind, name in _TYPES.items() if kind not in own]
    return {"$or": [{dotted(condition.field): test} for test in tests]}
