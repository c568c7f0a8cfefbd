"""The kinds of folder that moodmap writes, and the names of the files that are usual in each."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from moodmap_udfs.emotions import opposed_polarities

ROWS = ("tweets", "rejected")
_PARTS = r"/(?:part-\d{5}(?:-[-\w]+\.(?:snappy|zstd))?\.parquet|_SUCCESS)"
_REPORT = (
    f"(?:entity_counts|groups|timeline|entity_timeline|spikes|words|examples|group_entities){_PARTS}"
    r"|clouds/[^/]+-by-(?:count|distinctiveness)\.png|report\.html|top_entities\.csv"
)
_THEMES = (
    f"(?:themes|tweet_themes|theme_counts|theme_timeline|entity_themes|group_themes){_PARTS}"
    r"|themes\.csv"
)
_SCORER = (
    r"(?:classifier|neutral|towards)(?:/first|/second|/pretrained)*/"
    r"(?:(?:features|lexicon|merge|emotions|tokenizer|symbols)\.json|masks\.json\.gz"
    r"|weights\.npz|model\.onnx)"
)
_TEACHER = r"teacher/(?:(?:config|tokenizer|tokenizer_config)\.json|model\.safetensors)"


@dataclass(frozen=True)
class FolderKind:
    """`telltale` and `usual_files` serve for a folder that has no inventory."""

    name: str
    marker: str  # written last: a folder is complete once it is there
    telltale: str  # an entry of every complete folder of this kind
    usual_files: Callable[[bytes], str]  # gives a pattern of paths, for the marker's content


def _files_of_run(marker: bytes) -> str:
    run = json.loads(marker)
    patterns = [r"days\.csv"] if "notes" in run else [name + _PARTS for name in ROWS]
    if "report" in run.get("stamps", ()):
        patterns.append(_REPORT)
        if opposed_polarities(list(run["emotions"])) or run.get("feelings"):
            patterns.append(r"for_and_against\.csv")
        if run["settings"].get("no_merge") is False:
            patterns.append(r"merged_names\.csv")
        if run["settings"].get("no_themes") is False:
            patterns.append(_THEMES)
        if run.get("feelings"):
            patterns.append(r"feelings\.csv")
        if run["models"]["emotion"].get("classifier") == "symbols":
            patterns.append(r"symbols\.csv")
    return "|".join(patterns)


TWEETS = FolderKind("tweets", "run.json", "tweets", _files_of_run)
MERGED = FolderKind("a report of days", "run.json", "days.csv", _files_of_run)
MODEL = FolderKind(
    "a model",
    "model.json",
    "classifier",
    lambda _: rf"{_SCORER}|(?:metrics|dictionary)\.json|curves\.svg",
)
TAGGER = FolderKind(
    "a tagger", "tagger.json", "weights.npz", lambda _: rf"weights\.npz|metrics\.json|{_TEACHER}"
)
EVALUATION = FolderKind("an evaluation", "run.json", "metrics.json", lambda _: r"metrics\.json")
COMPARISON = FolderKind(
    "a comparison", "run.json", "comparison.csv", lambda _: r"comparison\.(?:csv|svg|json)"
)
KINDS = (TWEETS, MERGED, MODEL, TAGGER, EVALUATION, COMPARISON)
