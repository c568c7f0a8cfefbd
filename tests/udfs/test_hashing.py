import numpy as np
import polars as pl
import pyarrow as pa

from moodmap_udfs.analysis.counted import ENTITY_LISTS
from moodmap_udfs.analysis.entity_counts import list_occurrences
from moodmap_udfs.entities.wordings import add_wordings
from moodmap_udfs.hashing import buckets_of
from moodmap_udfs.runtime.buckets import scatter


def test_a_wording_heeds_the_order_of_words_but_not_a_retweet():
    texts = [
        "India beat Pakistan",
        "RT @a: india beat Pakistan! http://a.b/c",
        "Pakistan beat India",
    ]
    first, copy, other = add_wordings(pa.record_batch({"text": texts}))["wording"]
    assert first == copy != other


def test_a_key_has_its_bucket_whatever_the_version_of_polars(monkeypatch):
    for kind in (pl.Series, pl.Expr):
        monkeypatch.delattr(kind, "hash")
    lists = {name: [["oslo"]] for name in ENTITY_LISTS}
    batch = pa.record_batch({"emotion": ["a"], "wording": [1], "author": pa.nulls(1), **lists})
    [packed] = scatter(
        iter([batch]),
        combine=lambda batch: list_occurrences(batch, emotions=["a"]),
        condense=None,
        buckets=256,
    )
    assert packed["bucket"].to_pylist() == [218]


def test_consecutive_keys_are_spread_evenly():
    sizes = np.bincount(buckets_of(np.arange(25_600), 256).astype(int))
    assert 50 < sizes.min() <= sizes.max() < 150
