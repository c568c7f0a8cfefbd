"""What a run found, on the terminal."""

from collections.abc import Mapping

import polars as pl

from moodmap.console import say, show_table
from moodmap.report.tables import report_tables
from moodmap.report.terminal import show_reading, show_rows
from moodmap.storage.manifest import RunManifest


def show_summary(run: RunManifest, csv_tables: Mapping[str, pl.DataFrame]) -> None:
    if run.read_as:
        show_reading(run.read_as, run.repaired)
    show_rows(run.rows.model_dump())
    if run.sharing_an_id:
        say(
            f"{run.sharing_an_id:,} different tweets share an id with another, and all are kept. "
            "A spreadsheet may have rounded the ids, or each file may be numbered from 1."
        )
    if foreign := run.other_language:
        languages = ", ".join(run.emotion_model.languages)
        say(f"{foreign:,} tweets are not in the model's language ({languages}): no emotion.")
        if foreign > run.rows.kept / 2:
            say(
                "That is most of them. Give --model weibo for Chinese, --model emoji for any "
                "language, or a model of your own from `moodmap train --language CODE`."
            )
    if run.emotions:
        _show_emotions(run.emotions, csv_tables.get("top_entities"))
    for name, rows in csv_tables.items():
        if len(rows) and (show := report_tables()[name].show):
            show(rows)
    for sentence in (*run.notes, *run.findings):
        say(sentence)


def _show_emotions(totals: Mapping[str, int], top: pl.DataFrame | None) -> None:
    rows = []
    for emotion, tweets in totals.items():
        rows.append([emotion, tweets, f"{tweets / max(sum(totals.values()), 1):.0%}"])
        if top is not None:
            names = top.filter(emotion=emotion).head(10).select("name", "tweets").iter_rows()
            rows[-1].append(", ".join(f"{name} ({count:,})" for name, count in names) or "none")
    show_table(["Emotion", "Tweets", "Share", *([] if top is None else ["Top ten entities"])], rows)
