"""Cross themes with emotions, entities and groups, counting voices as for an entity."""

import numpy as np
import polars as pl
from scipy.special import ndtri

from moodmap.analysis.following import Trail
from moodmap.analysis.spikes import surprise
from moodmap_udfs.analysis.entity_counts import count_voices
from moodmap_udfs.analysis.followed import WHOLE, Subjects
from moodmap_udfs.analysis.measures import Baseline, with_measures
from moodmap_udfs.analysis.themes import NO_THEME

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
    rows = rows.join(
        rows.filter(subject=WHOLE), on=["emotion", "theme"], how="left", suffix="_whole"
    )
    rows = rows.fill_null(0).filter(pl.col("theme") != NO_THEME)

    def of_others(part: str, whole: str, own_weight: pl.Expr | float, prior: float) -> pl.Expr:
        some, every = (
            (pl.col(f"{name}_whole") - own_weight * pl.col(name)).clip(0) for name in (part, whole)
        )
        return (some + prior) / (pl.max_horizontal(some, every) + 2 * prior)

    # The whole is sampled more thinly than a part of it is.
    thinning = pl.Series(trail.fractions[WHOLE] / trail.fractions[rows["subject"].to_numpy()])
    rows = rows.with_columns(
        share=pl.col("tweets") / pl.col("total"),
        usual_share=of_others("tweets", "total", 1, 1e-9),
        usual=of_others("voices", "all_voices", pl.lit(thinning), 0.5),
        others=(pl.col("all_voices_whole") - thinning * pl.col("all_voices")).clip(0) + 1,
    )
    voices, total, usual, others = (
        rows.select("voices", "all_voices", "usual", "others").to_numpy().T
    )
    surprises = surprise(np.minimum(voices, total), total, usual) / np.sqrt(1 + total / others)
    can_pass = voices >= _LEAST_VOICES
    is_clear = can_pass & (surprises >= -ndtri(_FALSE_ALARMS / max(can_pass.sum(), 20)))
    measured = rows.select(
        *_PAIR,
        "theme",
        "tweets",
        pl.col("share", "usual_share").round(4),
        is_distinctive=is_clear & (voices >= _LEAST_LIFT * usual * total),
    )
    return measured.sort(*_PAIR, -pl.col("tweets"), "theme")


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
