"""A Twitter archive cuts its long posts short, and keeps their whole texts in `note-tweet.js`."""

import json
from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from moodmap.sources.formats.sniffing import FileSample
from moodmap.sources.times import usual_time
from moodmap_udfs.ingest import MAX_DOCUMENT
from moodmap_udfs.ingest.json_records import documents_of
from moodmap_udfs.ingest.records import BadRecord

_REPLIED_TO = r"^(?:@\w+\s+)+"
_OPENING_LETTERS = 40


def with_long_posts(rows: DataFrame, samples: Sequence[FileSample]) -> DataFrame:
    """A note does not name its post, so it is matched by how it opens and then by its time."""
    records = (record for each in samples for record in documents_of(each.read_on(MAX_DOCUMENT)))
    notes = (
        json.loads(each[0]).get("noteTweet", {}) for each in records if type(each) is not BadRecord
    )
    written = [(note["createdAt"], note["core"]["text"]) for note in notes if "core" in note]
    if not written or "written_time" not in rows.columns:
        return rows
    by_opening = (
        rows.sparkSession.createDataFrame(written, "time string, text string")
        .groupBy(_opening(F.col("text")).alias("_opening"))
        .agg(F.collect_list(F.struct(usual_time("time").alias("time"), "text")).alias("_notes"))
    )
    text, posted = F.col("text"), F.unix_seconds(usual_time("written_time"))
    by_distance = F.transform(
        "_notes",
        lambda note: F.struct(F.abs(F.unix_seconds(note.time) - posted), note.text.alias("text")),
    )
    nearest = F.array_min(by_distance)["text"]
    # A reply's note lacks the handles that its post begins with.
    handles = F.regexp_extract(text, _REPLIED_TO, 0)
    whole = F.when(nearest.startswith(handles), nearest).otherwise(F.concat(handles, nearest))
    is_cut_note = text.contains("…") & (_opening(text) == F.col("_opening"))
    joined = rows.join(F.broadcast(by_opening), is_cut_note, how="left")
    return joined.withColumn("text", F.coalesce(whole, text)).drop("_opening", "_notes")


def _opening(text: Column) -> Column:
    letters = F.regexp_replace(text, rf"{_REPLIED_TO}|&\w+;|https?://\S+|\P{{L}}", "")
    return F.substring(letters, 1, _OPENING_LETTERS)
