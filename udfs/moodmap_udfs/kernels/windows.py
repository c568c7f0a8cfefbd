"""Loops of the tagger's network. Its tweets lie end to end in cells, with padding around each."""

import numpy as np

from moodmap_udfs.kernels.compiler import Flags, Floats, Ints, Octets, Sums, kernel, step
from moodmap_udfs.kernels.lanes import LANES, add, load, store

REACH = 2  # words on each side
# How a word is cased.
UNCASED, LOWER, TITLE, UPPER, INITIAL, MIXED = range(CASES := 6)
# How a tweet uses capitals, which mean little in a mumble, a headline or a shout.
_MUMBLE, _PROSE, _MANY_NAMES, _HEADLINE, _SHOUT = range(_STYLES := 5)
_TAG_PLACES = 3
SHAPES = 1 + _STYLES * _TAG_PLACES * CASES  # the first is the padding's


@kernel
def lay_out(
    ids: Ints, offsets: Ints, cases: Octets, tag_places: Octets, padding: int
) -> tuple[Ints, Ints, Octets]:
    """Give each word's cell, and each cell's id and shape."""
    size = len(ids) + REACH * len(offsets)
    cells = np.empty(len(ids), np.int32)
    cell_ids, shapes = np.empty(size, np.int32), np.empty(size, np.uint8)
    for cell in range(size):
        cell_ids[cell], shapes[cell] = padding, 0
    for tweet in range(len(offsets) - 1):
        first, end = np.uint64(offsets[tweet]), np.uint64(offsets[tweet + 1])
        style = _style_of(cases[first:end])
        for word in range(first, end):
            cell = word + np.uint64(REACH * (tweet + 1))
            cells[word], cell_ids[cell] = cell, ids[word]
            shapes[cell] = 1 + cases[word] + CASES * (tag_places[word] + _TAG_PLACES * style)
    return cells, cell_ids, shapes


@step
def _style_of(cases: Octets) -> int:
    cased = lower = title = upper = 0
    for word in range(len(cases)):
        cased += cases[word] != UNCASED
        lower += cases[word] == LOWER
        title += cases[word] == TITLE
        upper += cases[word] == UPPER
    if upper > lower + title:
        return _SHOUT
    share = (cased - lower) / max(cased, 1)
    return _MUMBLE + (share > 0) + (share >= 0.3) + (share >= 0.65)


@kernel
def pass_gate(
    cells: Ints,
    may_be_name: Flags,
    ids: Ints,
    shapes: Octets,
    by_word: Floats,
    by_shape: Floats,
    least: float,
) -> Ints:
    """Find the words whose logit is over `least`. A table has a column for each of three cells."""
    positions, count = np.empty(len(cells) + 1, np.int32), 0
    for word in range(len(cells)):
        logit = np.float32(0)
        for place in range(3):
            cell = np.uint32(cells[word] + place - 1)
            logit += by_word[np.uint32(ids[cell]), place] + by_shape[shapes[cell], place]
        positions[count] = word
        count += (logit > least) & may_be_name[word]
    return positions[:count]


@kernel
def apply_layers(table: Floats, rows: Ints, cells: Ints, weights: Floats, seconds: Sums) -> None:
    """Add the second layer's input to `seconds`, for some words in order.

    A word's first layer is the sum of its `rows` of the table. `weights` has, side by side, what a
    word makes of the first layer of the word before it, of its own, and of that of the next.
    """
    width, part = table.shape[1], seconds.shape[1]
    hidden, active = np.empty((1, width), np.float32), np.empty(width + 1, np.uint32)
    for word in range(len(cells)):
        for column in range(0, width, LANES):
            total = load(table, rows[word, 0], column)
            for place in range(1, rows.shape[1]):
                total = add(total, load(table, rows[word, place], column), 1)
            store(total, hidden, 0, column)
        count = np.uint32(0)
        for unit in range(np.uint32(width)):  # most units are below zero, and pass nothing on
            active[count] = unit
            count += np.uint32(hidden[0, unit] > 0)
        for reader in range(max(word - 1, 0), min(word + 2, len(cells))):
            if cells[reader] - cells[word] == reader - word:
                for column in range(0, part, LANES):
                    total, first = (
                        load(seconds, reader, column),
                        (word - reader + 1) * part + column,
                    )
                    for at in range(count):
                        total = add(total, load(weights, active[at], first), hidden[0, active[at]])
                    store(total, seconds, reader, column)
