"""The precision and recall charts of `moodmap compare`."""

import polars as pl
from matplotlib.figure import Figure

from moodmap.ml.classifiers import classifier
from moodmap.report.svg import as_svg

_MEASURES = {
    "macro_precision": ("Precision", "#0072b2", "o"),
    "macro_recall": ("Recall", "#d55e00", "s"),
}


def comparison_chart(results: pl.DataFrame) -> bytes:
    """Draw one panel a classifier, with a row a feature set."""
    panels = results.partition_by("classifier")
    figure = Figure((2 + 2.4 * len(panels), 1.4 + 0.35 * len(panels[0])), layout="constrained")
    [row] = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)
    for axes, panel in zip(row, panels, strict=True):
        for measure, (label, colour, marker) in _MEASURES.items():
            axes.plot(
                panel[measure], panel["features"].to_list(), marker, color=colour, label=label
            )
        axes.set_title(classifier(panel["classifier"][0]).TITLE, fontsize=11)
        axes.grid(color="#e5e5e5")
        axes.margins(0.15)
        axes.spines[["top", "right"]].set_visible(False)
    row[0].invert_yaxis()
    figure.legend(
        *row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return as_svg(figure)
