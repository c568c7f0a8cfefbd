"""The tweet tokeniser. It takes time linear in the text, and looks at each distinct word once."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.text.emojis import STYLING, emoji_pattern
from moodmap_udfs.text.emoticons import EMOTICON_PATTERN

MENTION = "USERID"
LINK = "URL"
# What comes before a word.
SPACE, GLUE, LINE_END = range(3)

# Unicode's blocks of spaces, controls, punctuation and symbols. Its exact categories (`\p{L}`)
# overflow the regex engine's state cache, and make tokenising five times slower.
_INVISIBLE = (
    r"\x00-\x20\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u206f\u20d0-\u20ff\u3000"
    r"\ue000-\uf8ff\ufe00-\ufe0f\ufeff\ufff0-\uffff\U0001f3fb-\U0001f3ff\U000e0000-\U0010ffff"
)
_SYMBOL = (
    r"!-/:-@\[-^`{-~\xa1-\xbf×÷،؛؟।॥\u2010-\u2bff\u3001-\u3004\u3008-\u303f\ufe10-\ufe6f"
    r"\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65\U0001f000-\U0001fbff"
)
WORD_CHARACTER = f"[^{_INVISIBLE}{_SYMBOL}]"
HAN = r"\u3400-\u9fff"
LINK_MARK = "http://"
_LINK_PATTERN = (
    r"(?:(?i-u:https?://|\bwww\.)|[a-zA-Z0-9.-]+\.[a-z]{2,6}/)(?:[!-~]*[a-zA-Z0-9/])?"
    r"|[a-zA-Z0-9._+-]+@[a-zA-Z0-9-]+(?:\.[a-z]{2,})+"
)
_ESCAPE_PATTERN = r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"


@dataclass(frozen=True)
class Tokens:
    """A batch of tokenised tweets: tweet `n` is `words[ids[offsets[n] : offsets[n + 1]]]`.

    `words` is short, but may hold a word twice, or one that no tweet uses.
    """

    words: pl.Series
    ids: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def where(self, is_wanted: pl.Series) -> np.ndarray:
        """Find the positions of the tokens whose word is marked in `is_wanted`."""
        return np.flatnonzero(is_wanted.to_numpy().take(self.ids))

    def tweet_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def uses(self) -> pl.DataFrame:
        """Count the `uses` of each `word`, commonest first."""
        counts = pl.DataFrame(
            {"word": self.words, "uses": np.bincount(self.ids, minlength=len(self.words))}
        )
        return counts.group_by("word").sum().sort("uses", "word", descending=True)

    def only(self, tweets: np.ndarray) -> "Tokens":
        """Take a few tweets out of the batch, with just the words that they use."""
        used, ids = np.unique(self.ids[self.positions_in(tweets)], return_inverse=True)
        offsets = np.concatenate([[0], np.cumsum(self.lengths[tweets])])
        return Tokens(self.words.gather(used), ids, offsets)

    def positions_in(self, tweets: np.ndarray) -> np.ndarray:
        return ranges(self.offsets[tweets], self.lengths[tweets])

    def having(self, is_wanted: pl.Series) -> np.ndarray:
        """Find the tweets that have a marked word."""
        return np.unique(self.tweet_at(self.where(is_wanted)))

    def without(self, is_unwanted: pl.Series) -> "Tokens":
        """Remove the marked words from every tweet."""
        positions = self.where(is_unwanted)
        offsets = self.offsets - np.searchsorted(positions, self.offsets).astype(np.int32)
        return Tokens(self.words, np.delete(self.ids, positions), offsets)

    def renamed(self, words: pl.Series) -> "Tokens":
        """Give each word a new spelling, and merge the words that then agree."""
        distinct, ids = _numbered(words)
        return Tokens(distinct, ids.take(self.ids), self.offsets)

    def expanded(self, is_replaced: pl.Series, parts: pl.Series) -> "Tokens":
        """Replace each marked word by its list in `parts`, which has one list a marked word."""
        replaced = np.flatnonzero(is_replaced.to_numpy())
        part_lists = parts.to_arrow()
        sizes = np.ones(len(self.words), np.int32)
        sizes[replaced] = pc.list_value_length(part_lists).to_numpy()
        firsts = np.arange(len(self.words), dtype=np.int32) - np.cumsum(
            is_replaced.to_numpy(), dtype=np.int32
        )
        kept = self.words.filter(~is_replaced)
        firsts[replaced] = len(kept) + np.cumsum(sizes[replaced]) - sizes[replaced]

        token_sizes = sizes.take(self.ids)
        ends = np.zeros(len(self.ids) + 1, np.int32)
        np.cumsum(token_sizes, out=ends[1:])
        ids = np.repeat(firsts.take(self.ids) - ends[:-1], token_sizes)
        ids += np.arange(len(ids), dtype=np.int32)
        words = pl.concat([kept, pl.Series(part_lists.flatten(), dtype=pl.String)])
        return Tokens(words, ids, ends.take(self.offsets))

    def to_lists(self) -> pl.Series:
        """List each tweet's tokens."""
        flat = self.words.gather(self.ids).to_arrow()
        return pl.Series(pa.LargeListArray.from_arrays(self.offsets.astype(np.int64), flat))


@dataclass(frozen=True)
class RawTokens(Tokens):
    """Tokens as they were written. A word is listed once for each piece of text that it is in."""

    gaps: np.ndarray  # for each word, what comes before it


def split(texts: pa.Array | pl.Series, wholes: Sequence[str] = ()) -> RawTokens:
    """Split texts into tokens as they were written, but for links and HTML escapes.

    `wholes` are patterns of tokens to use in place of those for languages with spaces.
    """
    pieces = pl.Series(texts).cast(pl.String).fill_null("").str.split(" ")
    offsets = np.zeros(len(pieces) + 1, np.int32)
    np.cumsum(pieces.list.len().to_numpy(), out=offsets[1:])
    spaced = Tokens(*_numbered(pieces.explode()), offsets)
    # Most pieces between spaces are one plain word, mention or hashtag, and need no more work.
    is_mixed = ~spaced.words.str.contains("^(?:#?[a-zA-Z0-9]+|@[a-zA-Z0-9_]+)$")
    mixed = mark_links(unescape(spaced.words.filter(is_mixed)), f" {LINK_MARK} ")
    parts = mixed.str.extract_all(f"\n?(?:{_token_pattern(tuple(wholes))})")
    tokens = spaced.expanded(is_mixed, parts)
    plain = len(spaced.words) - len(mixed)
    gaps, cut = np.full(len(tokens.words), SPACE, np.int8), tokens.words[plain:]
    gaps[plain:] = (places_in_lists(parts.list.len().to_numpy()) > 0) * GLUE
    gaps[plain:][cut.str.starts_with("\n").to_numpy()] = LINE_END
    words = pl.concat([tokens.words[:plain], cut.str.strip_prefix("\n")])
    return RawTokens(words, tokens.ids, tokens.offsets, gaps)


def places_in_lists(sizes: np.ndarray) -> np.ndarray:
    """Count from 0 within each of some lists laid end to end."""
    ends = np.cumsum(sizes, dtype=np.int64)
    return np.arange(ends[-1] if len(ends) else 0) - np.repeat(ends - sizes, sizes)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Lay runs of consecutive numbers end to end."""
    return np.repeat(starts, sizes) + places_in_lists(sizes)


def normalise(written: Tokens) -> Tokens:
    """Give each token its norm: in lower case and one variant, or else USERID or URL."""
    # What is cheap comes first, and leaves a third as many distinct words for the rest.
    word = pl.col("word")
    is_mention = word.str.starts_with("@") & (word != "@")
    cheap_norm = pl.when(is_mention).then(pl.lit(MENTION)).otherwise(word.str.to_lowercase())
    lowered = written.renamed(written.words.to_frame("word").select(cheap_norm).to_series())
    unusual = lowered.words.str.contains(f"^[!?.].|[^ -~]|^{LINK_MARK}").arg_true()
    norms = lowered.words.gather(unusual).to_frame("word").select(_unusual_norm()).to_series()
    return Tokens(lowered.words.scatter(unusual, norms), lowered.ids, lowered.offsets)


def norms_of(words: pl.Series) -> pl.Series:
    """Normalise each word on its own."""
    norms = normalise(Tokens(words, np.arange(len(words)), np.array([0, len(words)])))
    return norms.words.gather(norms.ids)


def tokenise(texts: pa.Array) -> Tokens:
    return normalise(split(texts))


def unescape(texts: pl.Series) -> pl.Series:
    """Decode HTML escapes. Only those closed by a semicolon count, so `R&reg` stays."""
    positions = texts.str.contains("&", literal=True).arg_true()
    decoded = texts.gather(positions)
    for _ in range(2):  # exports often escape what the API had escaped already
        found = decoded.str.extract_all(_ESCAPE_PATTERN).explode().drop_nulls().unique()
        if len(found):
            decoded = decoded.str.replace_many({escape: html.unescape(escape) for escape in found})
    return texts.clone().scatter(positions, decoded)


def mark_links(texts: pl.Series, mark: str) -> pl.Series:
    """Replace links and e-mail addresses by `mark`."""
    # A pass of its own: inside the token pattern, `z.z.z.` would be rescanned from every `z`.
    return texts.str.replace_all(_LINK_PATTERN, mark)


def _numbered(words: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """Return the distinct words, and each word's place among them.

    Arrow's `dictionary_encode` does the same in twice the time, on the hottest path we have.
    """
    hashes, places = words.hash().to_numpy(), np.arange(len(words), dtype=np.int32)
    bits = max(len(words).bit_length(), 1)
    cells = (hashes >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(1 << bits, np.int32)
    table[cells] = places
    twins = table.take(cells)
    # The few words whose cell was taken by another word find their twins by sorting.
    displaced = np.flatnonzero(hashes.take(twins) != hashes)
    _, firsts, which = np.unique(hashes[displaced], return_index=True, return_inverse=True)
    twins[displaced] = displaced[firsts][which]
    distinct = np.flatnonzero(twins == places)
    places[distinct] = np.arange(len(distinct))
    return words.gather(distinct), places.take(twins)


@cache
def _unusual_norm() -> pl.Expr:
    word = pl.col("word")
    plain = word.str.replace_all(STYLING, "").str.normalize("NFKC").str.to_lowercase()
    return (
        pl.when(word.str.contains("^＠."))
        .then(pl.lit(MENTION))
        .when(word == LINK_MARK)
        .then(pl.lit(LINK))
        .when(word.str.starts_with(".."))
        .then(pl.lit("..."))
        .when(word.str.contains(r"^(?:!+\?|\?+!)"))
        .then(pl.lit("?!"))
        .when(word.str.contains(r"^[!?]"))
        .then(word.str.head(2))
        .otherwise(plain.str.replace_all("’", "'", literal=True))
    )


@cache
def _token_pattern(wholes: tuple[str, ...]) -> str:
    usual = [
        emoji_pattern(),
        EMOTICON_PATTERN,
        r"[@＠][a-zA-Z0-9_]+",
        f"[#＃]{WORD_CHARACTER}+",
        r"[0-9]+(?:[.,:][0-9]+)+",
        f"{WORD_CHARACTER}+(?:['’]{WORD_CHARACTER}+)*",
    ]
    any_other = f"[^{_INVISIBLE}\U0001f1e6-\U0001f1ff]"
    return "|".join([LINK_MARK, *(wholes or usual), r"[!?]+|\.+", any_other])
