"""The hashtag dictionary, which says what emotion each label hashtag stands for."""

from dataclasses import dataclass

import pyarrow as pa

from moodmap.errors import InputError
from moodmap.resources import DATA
from moodmap.storage.paths import read_text
from moodmap.storage.small_csv import find_table, plain_name
from moodmap_udfs.emotions import QUADRANTS
from moodmap_udfs.text.tokens import tokenise

_BUNDLED = str(DATA / "hashtags.csv")
_ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Hashtags:
    label_of: dict[str, str]
    deciding: list[str]  # plainly feelings: at run time they label a tweet without the model

    @property
    def labels(self) -> list[str]:
        return sorted(set(self.label_of.values()))


def read_hashtags(path: str | None = None) -> Hashtags:
    """Read a CSV of `hashtag,quadrant`, with an optional column `decides`.

    Where that is missing, a tag decides if it does so, for the same quadrant, in the bundled file.
    """
    bundled = read_hashtags() if path else Hashtags({}, [])
    quadrants = {plain_name(quadrant): quadrant for quadrant in QUADRANTS}
    label_of: dict[str, str] = {}
    deciding = set()
    rows = _rows(path or _BUNDLED)
    written = [row.get("hashtag", "").strip() for row in rows]
    norms = tokenise(pa.array([f"#{tag.lstrip('#')}" for tag in written])).to_lists().to_list()
    for row, as_written, tokens in zip(rows, written, norms, strict=True):
        if len(tokens) != 1 or len(tokens[0]) < 2:
            raise InputError(f"{path}: {as_written!r} is not one hashtag. Give one tag a row.")
        tag, quadrant = tokens[0][1:], quadrants.get(plain_name(row.get("quadrant", "")))
        if quadrant is None:
            raise InputError(
                f"{path}: #{tag} has the quadrant {row.get('quadrant', '')!r}. "
                f"Use one of {', '.join(QUADRANTS)}."
            )
        if label_of.setdefault(tag, quadrant) != quadrant:
            raise InputError(f"{path}: #{tag} is both {label_of[tag]} and {quadrant}. Keep one.")
        usual = tag in bundled.deciding and bundled.label_of[tag] == quadrant
        answer = plain_name(row.get("decides", "")) or str(usual).lower()
        if answer not in _ANSWERS:
            raise InputError(f"{path}: `decides` is {answer!r} for #{tag}. Use true or false.")
        if _ANSWERS[answer]:
            deciding.add(tag)
    return Hashtags(dict(sorted(label_of.items())), sorted(deciding))


def _rows(path: str) -> list[dict[str, str]]:
    content = read_text(path)
    table = find_table(content, lambda row: {"hashtag", "quadrant"} <= set(map(plain_name, row)))
    if table is None or not table.rows:
        raise InputError(f"{path} needs the header hashtag,quadrant and then a row for each tag.")
    return [dict(zip(map(plain_name, table.header), row, strict=False)) for row in table.rows]
