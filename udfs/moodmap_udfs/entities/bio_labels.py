"""Our types of entity, and how other tag sets map to them."""

import re

TYPES = ("PER", "ORG", "LOC", "MISC")
TAGS = ("O", *(f"B-{kind}" for kind in TYPES), *(f"I-{kind}" for kind in TYPES))
OUTSIDE, BEGINS, GOES_ON = 0, slice(1, 1 + len(TYPES)), slice(1 + len(TYPES), None)

_NAMES = {
    "PER": "per pers person musicartist",
    "ORG": "org organization organisation corporation company group sportsteam",
    "LOC": "loc location geo-loc geoloc gpe fac facility",
    None: "o date time cardinal ordinal money percent quantity",
}
_TYPE_OF_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def our_tag(tag: str) -> str:
    """Turn a tag of any usual scheme, such as `S-GPE` or `I-creative-work`, into one of TAGS."""
    kind = _TYPE_OF_NAME.get(re.sub("^[bieslu][-_]", "", tag.lower()), "MISC")
    return f"{'B' if re.match('[BSUbsu][-_]', tag) else 'I'}-{kind}" if kind else "O"
