"""What a run found, on the terminal."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from moodmap.console import say, show_table
from moodmap.report.tables import report_tables
from moodmap.report.tables.feelings import leading
from moodmap.report.terminal import show_readers, show_reading, show_rows
from moodmap.storage.manifest import RunManifest
from moodmap_udfs.lang import language_name, primary_codes

_LANGUAGES_SHOWN = 6


def show_summary(run: RunManifest, csv_tables: Mapping[str, pl.DataFrame]) -> None:
    if run.read_as:
        show_reading(run.read_as, run.repaired)
    show_rows(run.rows.model_dump())
    if run.sharing_an_id:
        say(
            f"{run.sharing_an_id:,} different tweets share an id with another, and all are kept. "
            "A spreadsheet may have rounded the ids, or each file may be numbered from 1."
        )
    if run.emotions:
        _show_languages(run)
        _show_emotions(run.emotions, csv_tables.get("top_entities"))
    if any(run.feelings.values()):
        _show_feelings(run, csv_tables.get("feelings"))
    for name, rows in csv_tables.items():
        if len(rows) and (show := report_tables()[name].show):
            show(rows)
    for sentence in (*run.notes, *run.findings):
        say(sentence)


def _show_languages(run: RunManifest) -> None:
    known = run.emotion_model.languages
    commonest = Counter(run.languages).most_common()
    others = [code for code, _ in commonest if code not in primary_codes(known)]
    if others:
        counts = [f"{language_name(code)} {tweets:,}" for code, tweets in commonest]
        rest = [f"and {len(counts) - _LANGUAGES_SHOWN} more"] * (len(counts) > _LANGUAGES_SHOWN)
        say(f"Languages: {', '.join(counts[:_LANGUAGES_SHOWN] + rest)}.")
    if foreign := run.other_language:
        say(f"{foreign:,} tweets are not in the model's language ({', '.join(known)}): no emotion.")
        show_readers(others)
        if foreign > run.rows.kept / 2:
            say(
                "That is most of them. Give --model emoji for any language, or a model of your "
                "own from `moodmap train --language CODE`."
            )


def _show_emotions(totals: Mapping[str, int], top: pl.DataFrame | None) -> None:
    rows = []
    for emotion, tweets in totals.items():
        rows.append([emotion, tweets, f"{tweets / max(sum(totals.values()), 1):.0%}"])
        if top is not None:
            names = top.filter(emotion=emotion).head(10).select("name", "tweets").iter_rows()
            rows[-1].append(", ".join(f"{name} ({count:,})" for name, count in names) or "none")
    show_table(["Emotion", "Tweets", "Share", *([] if top is None else ["Top ten entities"])], rows)


def _show_feelings(run: RunManifest, by_entity: pl.DataFrame | None) -> None:
    rows = []
    for feeling, tweets in Counter(run.feelings).most_common():
        rows.append([feeling, tweets, f"{tweets / sum(run.emotions.values()):.0%}"])
        if by_entity is not None:
            names = leading(by_entity, feeling).select("name", "share").iter_rows()
            rows[-1].append(", ".join(f"{name} ({share:.0%})" for name, share in names))
    more = [] if by_entity is None else ["Entities with more than usual"]
    show_table(["Feeling", "Tweets", "Share", *more], rows)
