"""Vectors in the Arrow form of Spark ML's, and what training does to batches of them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy import sparse

from moodmap_udfs.hashing import SLOTS
from moodmap_udfs.runtime.batches import Columns, as_batch
from moodmap_udfs.runtime.broadcast import Broadcast
from moodmap_udfs.spaces import Arrays, Matrix

BIAS_FEATURE = 100  # so large that its small weight costs next to no penalty
_SMOTE_NEIGHBOURS = 5


def to_arrow(vectors: Matrix) -> pa.StructArray:
    """Lay rows out as Spark ML lays out sparse vectors."""
    matrix = sparse.csr_array(vectors).sorted_indices()
    offsets = matrix.indptr.astype(np.int32)
    fields = {
        "type": pa.array(np.zeros(matrix.shape[0], np.int8)),
        "size": pa.array(np.full(matrix.shape[0], matrix.shape[1], np.int32)),
        "indices": pa.ListArray.from_arrays(offsets, matrix.indices.astype(np.int32)),
        "values": pa.ListArray.from_arrays(offsets, matrix.data.astype(np.float64)),
    }
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))


def from_arrow(vectors: pa.StructArray) -> sparse.csr_array:
    indices = vectors.field("indices")
    offsets = indices.offsets.to_numpy()
    values = vectors.field("values").flatten().to_numpy().astype(np.float32)
    shape = (len(vectors), vectors.field("size")[0].as_py())
    return sparse.csr_array(
        (values, indices.flatten().to_numpy().copy(), offsets - offsets[0]), shape
    )


def slot_counts(batch: pa.RecordBatch) -> Columns:
    """Count the tweets that have each feature."""
    counts = np.bincount(from_arrow(batch["features"]).indices, minlength=SLOTS)
    return {"slot": np.flatnonzero(counts), "tweets": counts[counts > 0]}


def select_features(batch: pa.RecordBatch, *, chosen: Broadcast[Arrays]) -> Columns:
    """Keep some `columns`, each times its `scale`."""
    kept = from_arrow(batch["features"])[:, chosen.value["columns"]]
    return {"features": to_arrow(kept @ sparse.diags_array(chosen.value["scale"]))}


def stack_labels(batch: pa.RecordBatch, *, labels: int) -> Columns:
    """Repeat the rows for each label against the others, with features and a bias of its own."""
    biased = sparse.hstack([from_arrow(batch["features"]), np.full((len(batch), 1), BIAS_FEATURE)])
    return {
        "features": to_arrow(sparse.block_diag([biased] * labels, format="csr")),
        "label": (batch["label"].to_numpy() == np.arange(labels)[:, None]).ravel().astype(float),
        "weight": np.tile(batch["weight"].to_numpy(), labels),
    }


def score_columns(scores: np.ndarray) -> Columns:
    rows = pa.FixedSizeListArray.from_arrays(scores.ravel(), scores.shape[1])
    return {"scores": rows, "prediction": scores.argmax(axis=1)}


def rebalance(
    batches: Iterator[pa.RecordBatch], *, schema: pa.Schema, seed: int
) -> Iterator[pa.RecordBatch]:
    """Bring each label of a partition towards their mean size: SMOTE up, and a sample down."""
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import RandomUnderSampler

    if not (parts := list(batches)):
        return
    rows = pa.concat_batches(parts)
    vectors, labels = from_arrow(rows["features"]), rows["label"].to_numpy()
    sizes = dict(zip(*np.unique(labels, return_counts=True), strict=True))
    mean = len(labels) // len(sizes)
    # Real tweets are dear, so a large label keeps twice the mean.
    fewer = {label: 2 * mean for label, size in sizes.items() if size > 2 * mean}
    more = {label: mean for label, size in sizes.items() if _SMOTE_NEIGHBOURS < size < mean}
    for sampler, wanted in ((SMOTE, more), (RandomUnderSampler, fewer)):
        if wanted:
            resample = sampler(sampling_strategy=wanted, random_state=seed).fit_resample
            vectors, labels = resample(sparse.csr_matrix(vectors), labels)
    yield as_batch({"features": to_arrow(vectors), "label": labels}, schema)
