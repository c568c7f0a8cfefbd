"""CoNLL files: a token and its tag a line, and an empty line between tweets."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from moodmap.errors import InputError
from moodmap.storage.paths import read_text
from moodmap_udfs.entities.bio_labels import TAGS, TYPES, our_tag
from moodmap_udfs.kernels.names import TAG_REST
from moodmap_udfs.text.tokens import places_in_lists, split
from moodmap_udfs.text.words import HANDLE, NOISE, words_of

UNKNOWN = "?"
_TAG = re.compile(r"O|\?|[BIESLU][-_]\S+|PER|ORG|LOC|MISC", re.IGNORECASE)

_Tweet = list[tuple[str, str]]


def read_conll(paths: Sequence[str]) -> pl.DataFrame:
    """Return each tweet's `text`, and for each of its words the tags that are `allowed`.

    A file that never uses a type says nothing of it: there, O may hide an entity of that type.
    """
    return pl.concat([align_tags(list(_tweets(path)), path) for path in paths])


def allowed_tags(tweets: pl.DataFrame) -> np.ndarray:
    """Unpack `allowed` into a row of flags a word."""
    bits = tweets["allowed"].explode().drop_nulls().to_numpy()
    return (bits[:, None] >> np.arange(len(TAGS)) & 1).astype(bool)


def _tweets(path: str) -> Iterator[_Tweet]:
    tweet: _Tweet = []
    for number, line in enumerate([*re.split(r"\r\n?|\n", read_text(path)), ""], 1):
        fields = line.split()
        if not fields and tweet:
            yield tweet
            tweet = []
        elif len(fields) > 1 and _TAG.fullmatch(fields[-1]):
            if fields[0] != "-DOCSTART-":
                _add(tweet, fields[0], fields[-1])
        elif fields and not (line.startswith("# ") or _TAG.fullmatch(fields[0])):
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} does not end in a tag. "
                "Write a token and then its tag, such as O or B-PER, on each line."
            )


def _add(tweet: _Tweet, token: str, tag: str) -> None:
    tag = tag if tag == UNKNOWN else our_tag(tag)
    if tweet and tweet[-1][0] in ("@", "#") and re.match(r"\w", token):
        sign, sign_tag = tweet.pop()
        token, tag = sign + token, tag if sign_tag == "O" else sign_tag
    kind_before = tweet[-1][1][2:] if tweet and tweet[-1][0][0] != "@" else None
    tweet.append((token, f"B{tag[1:]}" if tag[0] == "I" and tag[2:] != kind_before else tag))


def align_tags(tweets: list[_Tweet], path: str) -> pl.DataFrame:
    """Our tokeniser may cut a token in several words, which then share its tag."""
    tokens, tags = zip(*(pair for tweet in tweets for pair in tweet), ("", "O"), strict=True)
    used = {tag[2:] for tag in tags}
    if not used & set(TYPES):
        raise InputError(f"{path} tags no entity. Give a file with tags such as B-PER and I-PER.")
    anything = _bits(*TAGS)
    bits_of = {tag: _bits(tag) for tag in TAGS} | {UNKNOWN: anything}
    bits_of["O"] = _bits("O", *(tag for tag in TAGS if tag[2:] not in used))

    words = words_of(split(pa.array(tokens)))
    sizes = words.norms.lengths
    of_token = np.repeat(np.arange(len(tokens)), sizes)
    first = np.array([bits_of[tag] for tag in tags])
    later = np.array([bits_of[tag.replace("B-", "I-")] for tag in tags])
    allowed = np.where(places_in_lists(sizes) == 0, first[of_token], later[of_token])
    # Annotators tag a hashtag whole, which does not say where in #PrayForBoston the name is.
    seams = np.bincount(of_token[words.tag_places == TAG_REST], minlength=len(tokens))
    is_vague = seams > np.array([tag != "O" for tag in tags])
    allowed[is_vague[of_token] | np.isin(words.kinds, [HANDLE, NOISE])] = anything

    ends = words.norms.offsets[np.cumsum([len(tweet) for tweet in tweets])]
    return pl.DataFrame(
        {
            "text": [" ".join(token for token, _ in tweet) for tweet in tweets],
            "allowed": [each.tolist() for each in np.split(allowed, ends)[:-1]],
        },
        schema={"text": pl.String, "allowed": pl.List(pl.Int32)},
    )


def _bits(*tags: str) -> int:
    return sum({1 << TAGS.index(tag) for tag in tags})
