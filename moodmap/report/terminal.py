"""Results as tables on standard output."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    import polars as pl

    from moodmap.ml.explanation import Explanation

_SYMBOLS = 20
_MOST_COLUMNS = 8
_FORMATS: dict[type, str] = {float: ".3f", int: ","}


def say(*content: object) -> None:
    # Markup is off, so that a name such as "[bold]" stays text.
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(*content, soft_wrap=isinstance(content[0], str))


def show_rows(rows: dict[str, Any]) -> None:
    reasons = ", ".join(
        f"{count:,} {name.replace('_', ' ')}" for name, count in rows["dropped"].items()
    )
    say(
        f"Read {rows['read']:,} rows and kept {rows['kept']:,}"
        + (f"; dropped {reasons}." if reasons else ".")
    )


def show_run(run: dict[str, Any], sheets: Mapping[str, "pl.DataFrame"]) -> None:
    show_rows(run["rows"])
    if shared := run["sharing_an_id"]:
        say(
            f"{shared:,} different tweets share an id with another, and all are kept. "
            "A spreadsheet may have rounded the ids, or each file may be numbered from 1."
        )
    if foreign := run.get("other_language"):
        languages = ", ".join(run["models"]["emotion"]["languages"])
        say(f"{foreign:,} tweets are not in the model's language ({languages}): no emotion.")
        if foreign > run["rows"]["kept"] / 2:
            say(
                "That is most of them. Give --model weibo for Chinese, --model emoji for any "
                "language, or a model of your own from `moodmap train --language CODE`."
            )
    if "emotions" in run:
        _show_emotions(run["emotions"], sheets.get("top_entities"))
    if len(sheets.get("for_and_against", ())):
        _show(["", "Tweets", "For", "Against", "Neither", "Net"], sheets["for_and_against"].rows())
    if len(sheets.get("symbols", ())):
        top = sheets["symbols"].head(_SYMBOLS)
        say(f"The top symbols cover {top['covered'][-1]:.0%} of all uses:", *top["symbol"])
    for sentence in (*run.get("notes", ()), *run.get("findings", ())):
        say(sentence)


def _show_emotions(totals: Mapping[str, int], top: "pl.DataFrame | None") -> None:
    rows = []
    for emotion, tweets in totals.items():
        rows.append([emotion, tweets, f"{tweets / max(sum(totals.values()), 1):.0%}"])
        if top is not None:
            names = top.filter(emotion=emotion).head(10).select("name", "tweets").iter_rows()
            rows[-1].append(", ".join(f"{name} ({count:,})" for name, count in names) or "none")
    _show(["Emotion", "Tweets", "Share", *([] if top is None else ["Top ten entities"])], rows)


def show_metrics(metrics: dict[str, Any]) -> None:
    show_rows(metrics["rows"])
    if candidates := metrics.get("candidates"):
        _show(
            ["Classifier", "Setting", "Macro-F1 in tuning", ""],
            (
                [each["classifier"], str(each["setting"]), each["macro_f1"], "chosen" * is_chosen]
                for each in candidates
                for is_chosen in [metrics["chosen"].items() <= each.items()]
            ),
        )
    classes = ([label, *scores.values()] for label, scores in metrics["classes"].items())
    _show(["Label", "Precision", "Recall", "F1", "Tweets"], classes)
    labels, confusion = metrics["confusion_matrix"].values()
    if len(labels) <= _MOST_COLUMNS:
        rows = ([label, *row] for label, row in zip(labels, confusion, strict=True) if any(row))
        _show(["True, by predicted", *labels], rows)
    if symbols := metrics.get("symbols", {}).get("each"):
        _show(
            ["Symbol", "Emotion", "Tweets", "Agreement"],
            (list(s.values()) for s in symbols[:_SYMBOLS]),
        )
    by_fold = metrics["folds"]["macro_f1"]
    spread = f" ± {by_fold['std']:.3f}" if len(by_fold["values"]) > 1 else ""
    auc = f", AUC {metrics['auc']:.3f}" if metrics.get("auc") else ""
    say(
        f"Accuracy {metrics['accuracy']:.3f}{auc} and macro-F1 {metrics['macro_f1']:.3f}{spread}, "
        f"on {metrics['measured_on']} ({metrics['tweets']:,} tweets)."
    )


def show_tagger_metrics(metrics: dict[str, Any]) -> None:
    rows = (
        [model, *(metrics[model][measure] for measure in ("precision", "recall", "f1"))]
        for model in ("teacher", "tagger")
    )
    _show(["", "Precision", "Recall", "F1"], rows)
    say(f"Measured on {metrics['tweets']['validation']:,} held-out tweets.")


def show_comparison(results: "pl.DataFrame") -> None:
    for title, measure in (("Precision", "macro_precision"), ("Recall", "macro_recall")):
        table = results.pivot("classifier", index="features", values=measure)
        _show([title, *table.columns[1:]], table.rows())


def show_explanation(explanation: "Explanation") -> None:
    if explanation.emotion is None:
        say("No emotion: the text is not in a language that the model knows.")
        return
    basis = "by its hashtag" if explanation.basis == "hashtag" else "by the model"
    say(f"{explanation.emotion}, {basis} (confidence {explanation.confidence:.2f})")
    if explanation.words:
        say(
            "Decided by: "
            + ", ".join(f"{word} {effect:+.2f}" for word, effect in explanation.words)
        )
    if explanation.entities:
        listed = (f"{entity['text']} ({entity['type']})" for entity in explanation.entities)
        say("Entities: " + ", ".join(listed))


def _show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(format(cell, _FORMATS.get(type(cell), "")) for cell in row))
        for column, cell in zip(table.columns, row, strict=True):
            column.justify = "left" if isinstance(cell, str) else "right"
    say(table)
