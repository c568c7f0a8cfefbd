"""The curves of a training: ROC, and any explained variance and training loss."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from moodmap.report.styles import styles_of
from moodmap.report.svg import as_svg

_LINES = {
    "explained_variance": ("Explained variance", "Principal component", "Share of the variance"),
    "training_loss": ("Training", "Pass over the tweets", "Loss"),
}
_MOST_LABELS = 12


def curves_chart(metrics: dict[str, Any]) -> bytes:
    curves = metrics["curves"]
    lines = [name for name in _LINES if name in curves]
    figure = Figure((4 + 4 * len(lines), 3.8), layout="constrained")
    [(roc, *others)] = figure.subplots(1, 1 + len(lines), squeeze=False)
    for style in styles_of(list(curves["roc"]))[:_MOST_LABELS]:
        curve = curves["roc"][style.name]
        # Matplotlib would read a dollar as mathematics, and skip a name that starts with _.
        label = " " + style.name[:30].replace("$", r"\$") + f" ({curve['auc']:.3f})"
        roc.plot(curve["false_positive"], curve["true_positive"], color=style.fill, label=label)
    roc.plot([0, 1], [0, 1], ":", color="grey")
    roc.set(title="ROC, with AUC", xlabel="False positive rate", ylabel="True positive rate")
    roc.legend(frameon=False, loc="lower right")
    for axes, name in zip(others, lines, strict=True):
        axes.plot(np.arange(len(curves[name])) + 1, curves[name], color="#0072b2")
        axes.set(**dict(zip(("title", "xlabel", "ylabel"), _LINES[name], strict=True)))
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return as_svg(figure)
