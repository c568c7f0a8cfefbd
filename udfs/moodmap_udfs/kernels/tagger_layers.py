"""Loops of the tagger's network. Its tweets lie end to end in cells, with padding around each."""

from typing import Any, NamedTuple

import numpy as np

from moodmap_udfs.kernels.compiler import Flags, Floats, Ints, Octets, kernel, step
from moodmap_udfs.kernels.lanes import add, load, store

REACH = 2  # words on each side
FIRST, SECOND = 128, 48  # the layers' units
_BLOCK = 64  # words that take each step together, while its weights are in the fastest cache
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


class Layers(NamedTuple):
    """The first two layers' weights, by what they read. A table has a block of rows a place."""

    of_words: Floats
    of_shapes: Floats  # folded: a shape's row is what it adds to the first layer
    of_pairs: Floats
    of_topic: Floats  # its last row is the first layer's bias
    of_firsts: Floats  # of the word before, the word itself and the next word
    second_bias: Floats


@kernel
def apply_layers(
    layers: Layers,
    cells: Ints,
    ids: Ints,
    shapes: Octets,
    vectors: Floats,
    folded: Floats,
    folded_at: Ints,
    pairs: Floats,
    topics: Floats,
    tweets: Ints,
) -> Floats:
    """Give the second layer, before it is rectified, for the words in some cells.

    `folded_at` gives a common word's first row in `folded`, which has what the word adds to the
    first layer at each place of the window. It is negative for other words.
    """
    seconds = np.empty((len(cells), SECOND), np.float32)
    for word in range(len(cells)):
        store(load(layers.second_bias, 0, 0, SECOND), seconds, word, 0)
    firsts = np.empty((_BLOCK, FIRST), np.float32)
    active, counts = np.empty((_BLOCK, FIRST + 1), np.uint8), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(cells), _BLOCK):
        end = min(start + _BLOCK, len(cells))
        _start_firsts(firsts, layers, topics, tweets[start:end], pairs[start:end])
        for place in range(2 * REACH + 1):
            for word in range(end - start):
                cell = cells[start + word] + place - REACH
                shape = load(layers.of_shapes, place * SHAPES + shapes[cell], 0, FIRST)
                total = add(load(firsts, word, 0, FIRST), shape, 1)
                if folded_at[ids[cell]] >= 0:
                    total = add(total, load(folded, folded_at[ids[cell]] + place, 0, FIRST), 1)
                else:
                    total = _apply(total, vectors, ids[cell], layers.of_words, place)
                store(total, firsts, word, 0)
        _list_active(firsts, end - start, active, counts)
        for side in range(3):
            for word in range(end - start):
                reader = start + word + 1 - side
                if 0 <= reader < len(cells) and cells[reader] == cells[start + word] + 1 - side:
                    second = load(seconds, reader, 0, SECOND)
                    for at in range(counts[word]):
                        weights = load(layers.of_firsts, side * FIRST + active[word, at], 0, SECOND)
                        second = add(second, weights, firsts[word, active[word, at]])
                    store(second, seconds, reader, 0)
    return seconds


@step
def _start_firsts(
    firsts: Floats, layers: Layers, topics: Floats, tweets: Ints, pairs: Floats
) -> None:
    of_tweet = bias = load(layers.of_topic, topics.shape[1], 0, FIRST)
    for word in range(len(tweets)):
        if word == 0 or tweets[word] != tweets[word - 1]:
            of_tweet = _apply(bias, topics, tweets[word], layers.of_topic, 0)
        store(_apply(of_tweet, pairs, word, layers.of_pairs, 0), firsts, word, 0)


@step
def _apply(total: Any, inputs: Floats, row: int, weights: Floats, block: int) -> Any:
    """Add a row of inputs times a block of the weights."""
    width = inputs.shape[1]
    for at in range(width):
        value = inputs[np.uint64(row), np.uint64(at)]
        total = add(total, load(weights, block * width + at, 0, FIRST), value)
    return total


@step
def _list_active(firsts: Floats, words: int, active: Octets, counts: Ints) -> None:
    """Most units are below zero, and pass nothing on."""
    for word in range(np.uint32(words)):
        count = np.uint32(0)
        for unit in range(np.uint32(FIRST)):
            active[word, count] = unit
            count += np.uint32(firsts[word, unit] > 0)
        counts[word] = count
