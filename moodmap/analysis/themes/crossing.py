"""Cross themes with emotions, entities and groups, counting voices as for an entity."""

import numpy as np
import polars as pl
from scipy.special import ndtri

from moodmap.analysis.following import Trail
from moodmap.analysis.spikes import surprise
from moodmap_udfs.analysis.entity_counts import count_voices
from moodmap_udfs.analysis.followed import WHOLE, Subjects
from moodmap_udfs.analysis.measures import Baseline, with_measures
from moodmap_udfs.analysis.theme_finder import NO_THEME

_FALSE_ALARMS = 0.25  # at most, on average, if no subject has anything to do with a theme
_LEAST_VOICES, _LEAST_LIFT = 4, 1.2
_PAIR = ["subject", "emotion"]


def cross_themes(trail: Trail) -> pl.DataFrame:
    """Give a row for each `subject`, `emotion` and `theme`, the commonest theme first.

    `share` is of the subject's tweets of that emotion, and `usual_share` of all other such tweets.
    """
    rows = trail.by_theme.join(_voices_by_theme(trail.voices), on=[*_PAIR, "theme"], how="left")
    rows = rows.with_columns(pl.col("texts", "voices").fill_null(0)).with_columns(
        total=pl.sum("tweets").over(_PAIR), all_voices=pl.sum("voices").over(_PAIR).round(4)
    )
    whole = rows.filter(subject=WHOLE)
    rows = rows.filter(pl.col("theme") != NO_THEME)
    rows = rows.join(whole, on=["emotion", "theme"], how="left", suffix="_whole").fill_null(0)
    # The whole is sampled more thinly than a part of it is.
    thinning = trail.fractions[WHOLE] / trail.fractions[rows["subject"].to_numpy()]
    some, every = _of_others(rows, "tweets", "total", 1)
    measured = rows.select(
        *_PAIR,
        "theme",
        "tweets",
        share=(pl.col("tweets") / pl.col("total")).round(4),
        usual_share=pl.Series(some / np.where(every, every, np.nan), nan_to_null=True).round(4),
        is_distinctive=_are_distinctive(rows, *_of_others(rows, "voices", "all_voices", thinning)),
    )
    return measured.sort(*_PAIR, -pl.col("tweets"), "theme")


def _of_others(
    rows: pl.DataFrame, part: str, total: str, weight: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Give a part and its total for the whole corpus, less the subject's own."""
    some, every = (
        (rows[f"{name}_whole"].to_numpy() - weight * rows[name].to_numpy()).clip(0)
        for name in (part, total)
    )
    return some, np.maximum(some, every)


def _are_distinctive(rows: pl.DataFrame, some: np.ndarray, every: np.ndarray) -> np.ndarray:
    """Compare each row's voices with those of the others, of whom `some` have its theme."""
    voices, total = rows["voices"].to_numpy(), rows["all_voices"].to_numpy()
    usual, can_pass = (some + 0.5) / (every + 1), voices >= _LEAST_VOICES
    surprises = surprise(np.minimum(voices, total), total, usual) / np.sqrt(1 + total / (every + 1))
    threshold = -ndtri(_FALSE_ALARMS / max(int(can_pass.sum()), 20))
    return can_pass & (surprises >= threshold) & (voices >= _LEAST_LIFT * usual * total)


def measure_themes(trail: Trail, subjects: Subjects, baseline: Baseline) -> pl.DataFrame:
    """Measure each theme as if it were an entity that all its tweets name."""
    is_theme = pl.col("subject").is_between(1, len(subjects.themes))
    sampled = _voices_by_theme(trail.voices.filter(is_theme))
    counts = trail.by_theme.filter(is_theme).join(sampled, on=[*_PAIR, "theme"], how="left")
    fractions = pl.Series(trail.fractions[counts["subject"].to_numpy()])
    counts = counts.fill_null(0).with_columns(
        key="theme", texts=(pl.col("texts") / fractions).round().cast(pl.Int64).clip(1, "tweets")
    )
    return with_measures(counts.sort(_PAIR), baseline).drop("key", "theme")


def _voices_by_theme(sample: pl.DataFrame) -> pl.DataFrame:
    cells = sample.with_columns(key=pl.col("subject").cast(pl.UInt64), weight=1.0, side=0)
    counted = count_voices(cells, "theme")
    return counted.select(
        pl.col("key").cast(sample["subject"].dtype).alias("subject"),
        "emotion",
        "theme",
        "texts",
        "voices",
    )
