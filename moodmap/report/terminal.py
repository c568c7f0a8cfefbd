"""Metrics and explanations, on the terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from moodmap.console import say, show_table
from moodmap.ml.model_folders import bundled_readers
from moodmap_udfs.lang import language_name

if TYPE_CHECKING:
    import polars as pl

    from moodmap.ml.explanation import Explanation
    from moodmap.storage.manifest import ReadAs

_SYMBOLS = 20
_MOST_COLUMNS = 8


def show_reading(read_as: "ReadAs", repaired: Mapping[str, int]) -> None:
    taken = ", ".join(f"{part} from {name!r}" for part, name in read_as.columns.items() if name)
    lacking = ", ".join(part for part, name in read_as.columns.items() if not name)
    notes = {
        "Not found": lacking,
        "Encoding": ", ".join(read_as.encodings),
        "Passed over": "; ".join(read_as.passed_over),
    }
    say(f"Took the {taken}.", *(f"{title}: {note}." for title, note in notes.items() if note))
    if repaired:
        counts = (
            f"{kind.replace('_', ' ')} in {rows:,} row{'s' * (rows > 1)}"
            for kind, rows in repaired.items()
        )
        say(f"Repaired {', '.join(counts)}.")


def show_rows(rows: Mapping[str, Any]) -> None:
    reasons = ", ".join(
        f"{count:,} {name.replace('_', ' ')}" for name, count in rows["dropped"].items()
    )
    say(
        f"Read {rows['read']:,} rows and kept {rows['kept']:,}"
        + (f"; dropped {reasons}." if reasons else ".")
    )


def show_metrics(metrics: dict[str, Any]) -> None:
    show_rows(metrics["rows"])
    if candidates := metrics.get("candidates"):
        show_table(
            ["Classifier", "Setting", "Macro-F1 in tuning", ""],
            (
                [each["classifier"], str(each["setting"]), each["macro_f1"], "chosen" * is_chosen]
                for each in candidates
                for is_chosen in [metrics["chosen"].items() <= each.items()]
            ),
        )
    classes = ([label, *scores.values()] for label, scores in metrics["classes"].items())
    show_table(["Label", "Precision", "Recall", "F1", "Tweets"], classes)
    labels, confusion = metrics["confusion_matrix"].values()
    if len(labels) <= _MOST_COLUMNS:
        rows = ([label, *row] for label, row in zip(labels, confusion, strict=True) if any(row))
        show_table(["True, by predicted", *labels], rows)
    if symbols := metrics.get("symbols", {}).get("each"):
        show_table(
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
    show_table(["", "Precision", "Recall", "F1"], rows)
    say(f"Measured on {metrics['tweets']['validation']:,} held-out tweets.")


def show_comparison(results: "pl.DataFrame") -> None:
    for title, measure in (("Precision", "macro_precision"), ("Recall", "macro_recall")):
        table = results.pivot("classifier", index="features", values=measure)
        show_table([title, *table.columns[1:]], table.rows())


def show_readers(codes: Sequence[str]) -> None:
    for model, known in bundled_readers(codes).items():
        say(f"--model {model} reads {', '.join(map(language_name, known))}.")


def show_explanation(explanation: "Explanation") -> None:
    if explanation.emotion is None:
        seeming = (
            f" It seems to be {language_name(explanation.language)}."
            if explanation.language
            else ""
        )
        say(f"No emotion: the text is not in a language that the model knows.{seeming}")
        show_readers([explanation.language or ""])
        return
    basis = "by its hashtag" if explanation.basis == "hashtag" else "by the model"
    feeling = f" ({explanation.feeling})" if explanation.feeling else ""
    say(f"{explanation.emotion}{feeling}, {basis} (confidence {explanation.confidence:.2f})")
    if explanation.words:
        say(
            "Decided by: "
            + ", ".join(f"{word} {effect:+.2f}" for word, effect in explanation.words)
        )
    if explanation.entities:
        listed = (
            f"{entity['text']} ({', '.join(filter(None, [entity['type'], entity['towards']]))})"
            for entity in explanation.entities
        )
        say("Entities: " + ", ".join(listed))
