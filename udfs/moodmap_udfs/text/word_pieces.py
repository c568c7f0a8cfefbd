"""Tweets as an encoder reads them: windows of word pieces.

A masked word is in its window twice: as a placeholder, and as its own pieces, which are hidden.
Only hidden pieces may attend to hidden pieces. So one pass finds the names, and gives an emotion
that cannot depend on them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from moodmap_udfs.kernels.tagger_layers import CASES, LOWER, UPPER
from moodmap_udfs.text.masks import MENTIONED, NAME, PLACEHOLDERS, UNMASKED
from moodmap_udfs.text.words import HANDLE, LETTERS, Words

START, END = "<start>", "<end>"
VISIBLE, HIDDEN, PADDING = range(3)  # a piece's role
SHAPES = 1 + CASES * 3  # none, or a case and a place in a hashtag

# A longer text goes on in another window.
_MOST_VISIBLE, _MOST_PIECES = 112, 256
_PIECES_A_WORD, _LETTERS_A_WORD = 8, 30
_LONGEST_ACRONYM = 3


@dataclass
class Window:
    """The first four lists have an entry a piece, and the others one a word."""

    tweet: int
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    shapes: list[int] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)
    words: list[int] = field(default_factory=list)  # their positions in the batch
    firsts: list[int] = field(default_factory=list)  # the word's own first piece
    stand_ins: list[int] = field(default_factory=list)  # its placeholder, or else that same piece
    visible: int = 0

    @property
    def content(self) -> tuple[tuple[int, ...], ...]:
        """All that the encoder is given."""
        given = (self.ids, self.positions, self.shapes, self.roles, self.firsts, self.stand_ins)
        return tuple(map(tuple, given))

    def add(self, ids: Sequence[int], shape: int = 0, hidden_behind: int | None = None) -> None:
        """Hidden pieces take up no position: they count on from that of their placeholder."""
        is_hidden = hidden_behind is not None
        first = self.visible
        if hidden_behind is not None:
            first += len(self.ids) - hidden_behind - 1
        self.positions += range(first, first + len(ids))
        self.ids += ids
        self.shapes += [shape] * len(ids)
        self.roles += [HIDDEN if is_hidden else VISIBLE] * len(ids)
        self.visible += 0 if is_hidden else len(ids)


@dataclass(frozen=True)
class PieceCutter:
    tokenizer: Tokenizer
    symbols: Mapping[str, int]  # the ids of START, END, the placeholders, a link and the emoji

    def windows(self, words: Words, masks: np.ndarray, is_dropped: np.ndarray) -> Iterator[Window]:
        """Give every tweet one window or more."""
        pieces = self._pieces(words, masks)
        shapes = (1 + words.cases + CASES * words.tag_places).tolist()
        is_letters, mask_at = (words.kinds == LETTERS).tolist(), masks.tolist()
        for tweet, (start, end) in enumerate(pairwise(words.norms.offsets)):
            window = self._open(tweet)
            for word in (start + np.flatnonzero(~is_dropped[start:end])).tolist():
                if window.visible > _MOST_VISIBLE or len(window.ids) > _MOST_PIECES:
                    yield self._close(window)
                    window = self._open(tweet)
                mask, last = mask_at[word], window.words[-1] if window.words else word
                goes_on = last < word and mask_at[last] == mask
                first = stand_in = len(window.ids)
                if mask != UNMASKED:
                    # A name counts as one word, however many it has.
                    stand_in = window.stand_ins[-1] if goes_on else stand_in
                    window.add([] if goes_on else [self.symbols[PLACEHOLDERS[mask]]])
                    first = len(window.ids)
                    window.add(pieces[word], shapes[word], hidden_behind=stand_in)
                elif goes_on and not is_letters[last] and pieces[word] == pieces[last]:
                    # A row of handles or of one emoji is read once, and so is `'s`.
                    first = stand_in = window.firsts[-1]
                else:
                    window.add(pieces[word], shapes[word])
                window.words.append(word)
                window.firsts.append(first)
                window.stand_ins.append(stand_in)
            yield self._close(window)

    def _open(self, tweet: int) -> Window:
        (window := Window(tweet)).add([self.symbols[START]])
        return window

    def _close(self, window: Window) -> Window:
        window.add([self.symbols[END]])
        return window

    def _pieces(self, words: Words, masks: np.ndarray) -> list[list[int]]:
        spelt = list(_spellings(words, masks))
        distinct = [each for each in dict.fromkeys(spelt) if each.strip() not in self.symbols]
        cuts = self.tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
        pieces = {each: cut.ids[:_PIECES_A_WORD] for each, cut in zip(distinct, cuts, strict=True)}
        return [pieces[each] if each in pieces else [self.symbols[each.strip()]] for each in spelt]


def as_inputs(windows: Sequence[Window]) -> dict[str, np.ndarray]:
    """Pad some windows into the encoder's arrays."""

    def padded(name: str, padding: int = 0) -> np.ndarray:
        lists = [getattr(window, name) for window in windows]
        rows = np.full((len(lists), max(1, *map(len, lists))), padding, np.int64)
        for row, values in zip(rows, lists, strict=True):
            row[: len(values)] = values
        return rows

    # With the hidden pieces last, not even the order of a sum depends on how many they are.
    roles = padded("roles", PADDING)
    order = np.argsort(roles, axis=1, kind="stable")
    by_piece = {name: padded(name) for name in ("ids", "positions", "shapes")} | {"roles": roles}
    places = np.argsort(order, axis=1)
    return {
        **{name: np.take_along_axis(rows, order, 1) for name, rows in by_piece.items()},
        **{name: np.take_along_axis(places, padded(name), 1) for name in ("firsts", "stand_ins")},
    }


def _spellings(words: Words, masks: np.ndarray) -> Iterator[str]:
    """Write each word, with any space before it, as the prose that an encoder knows would."""
    written, norms = words.written.vocabulary.to_list(), words.norms.vocabulary.to_list()
    columns = (
        words.written.ids,
        words.norms.ids,
        words.kinds,
        words.cases,
        masks,
        words.is_possessive,
    )
    for word, norm, kind, case, mask, is_ending in zip(*(c.tolist() for c in columns), strict=True):
        spelling = written[word].replace("’", "'") if kind == LETTERS else norms[norm]
        if kind == HANDLE:
            yield PLACEHOLDERS[MENTIONED]
        elif is_ending or not spelling.strip(".,:;!?)'"):
            yield "'s" if is_ending else spelling
        else:
            usual = _in_usual_case(spelling[:_LETTERS_A_WORD], case, mask)
            yield " " + re.sub(r"([^\W\d])\1{2,}", r"\1\1", usual)


def _in_usual_case(spelling: str, case: int, mask: int) -> str:
    """The piece's shape still says how it was written."""
    is_shouted = case == UPPER and (mask != NAME or len(spelling) > _LONGEST_ACRONYM)
    if mask == NAME and (case == LOWER or is_shouted):
        return spelling.capitalize()
    return spelling.lower() if is_shouted else spelling
