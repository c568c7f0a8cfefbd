"""The commonest entities in each of a few segments of a corpus, such as its spikes or groups."""

from functools import partial

import polars as pl
from pyspark.sql.types import IntegerType, LongType, StringType

from moodmap.analysis.corpus import Corpus
from moodmap.spark.shuffle import reduce_by_key
from moodmap_udfs.analysis.entity_counts import condensed
from moodmap_udfs.analysis.segments import Segmenter, count_uses, list_uses
from moodmap_udfs.analysis.small_tables import commonest_by_segment


def commonest_entities(
    corpus: Corpus, column: str, segment_of: Segmenter, most: int
) -> pl.DataFrame:
    """Give `segment, key, tweets, texts`, by a `column`. A null key is the whole segment."""
    counts = reduce_by_key(
        corpus.scan(column, "keys", "own_emotions", "wording"),
        partial(list_uses, segment_of=segment_of, emotions=corpus.baseline.emotions),
        count_uses,
        condensed,
        segment=IntegerType(),
        key=StringType(),
        tweets=LongType(),
        texts=LongType(),
    )
    return counts.summarise(commonest_by_segment(most + 1))[0]
