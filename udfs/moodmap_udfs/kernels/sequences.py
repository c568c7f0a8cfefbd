"""Loops over each tweet's tokens, which know a word only by its id."""

import numpy as np

from moodmap_udfs.kernels.compiler import Flags, Floats, Ints, Octets, Sums, kernel
from moodmap_udfs.kernels.lanes import LANES, add, load, store

STATE = 48  # the numbers that `read_up_to` carries from word to word

# What a word does to a negation.
NEGATES, ENDS_NEGATION, IS_TAG, LEADS_TO_TAG = (1 << bit for bit in range(4))


@kernel
def substitute(ids: Ints, offsets: Ints, replacements: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Put `replacements[bounds[id] : bounds[id + 1]]` in the place of each id."""
    total = 0
    for token in range(len(ids)):
        total += bounds[np.uint32(ids[token] + 1)] - bounds[np.uint32(ids[token])]
    new_ids, new_offsets = np.empty(total, np.int32), np.empty(len(offsets), np.int32)
    count = new_offsets[0] = 0
    for tweet in range(len(offsets) - 1):
        for token in range(offsets[tweet], offsets[tweet + 1]):
            at, end = bounds[ids[token]], bounds[ids[token] + 1]
            while at < end:
                new_ids[count] = replacements[at]
                at, count = at + 1, count + 1
        new_offsets[tweet + 1] = count
    return new_ids, new_offsets


@kernel
def find_marked(ids: Ints, is_marked: Flags) -> Ints:
    positions, count = np.empty(len(ids) + 1, np.int32), 0
    for token in range(len(ids)):
        positions[count] = token
        count += is_marked[np.uint32(ids[token])]
    return positions[:count]


@kernel
def find_negated(ids: Ints, offsets: Ints, roles: Octets, reach: int) -> Ints:
    positions, count = np.empty(len(ids), np.int32), 0
    for tweet in range(len(offsets) - 1):
        left = previous = 0
        for token in range(offsets[tweet], offsets[tweet + 1]):
            role = roles[ids[token]]
            if role & NEGATES:
                left = reach
            elif left:
                if role & ENDS_NEGATION or (role & IS_TAG and not previous & LEADS_TO_TAG):
                    left = 0
                else:
                    positions[count] = token
                    count, left = count + 1, left - 1
            previous = role
    return positions[:count]


@kernel
def add_rows(sums: Sums, table: Floats, rows: Ints, offsets: Ints, weights: Floats) -> None:
    """Add to each row of `sums` its run of a table's rows, each with a weight if any has one.

    The table is at least as wide as `sums`.
    """
    whole = sums.shape[1] // LANES * LANES
    for run in range(len(sums)):
        for column in range(0, whole, LANES):
            total = load(sums, run, column, LANES)
            for at in range(np.uint32(offsets[run]), np.uint32(offsets[run + 1])):
                weight = weights[at] if len(weights) else np.float32(1)
                total = add(total, load(table, rows[at], column, LANES), weight)
            store(total, sums, run, column)
        for column in range(whole, sums.shape[1]):
            one = sums[run, column]
            for at in range(np.uint32(offsets[run]), np.uint32(offsets[run + 1])):
                weight = weights[at] if len(weights) else np.float32(1)
                one += table[np.uint32(rows[at]), column] * weight
            sums[run, column] = one


@kernel
def read_up_to(
    table: Floats, rows: Ints, ids: Ints, origins: Ints, stops: Ints, step: int
) -> Floats:
    """Read the words from each origin up to its stop, and give the state that they leave.

    A word's row has factors for the state so far, and then what the word adds to it.
    """
    states = np.empty((len(stops), STATE), np.float32)
    state = nothing = load(np.zeros((1, STATE), np.float32), 0, 0, STATE)
    at = origin = -1
    for target in range(len(stops)):
        if origins[target] != origin or (stops[target] - at) * step < 0:
            state, at, origin = nothing, origins[target], origins[target]
        while (stops[target] - at) * step > 0:
            row = rows[np.uint32(ids[at])]
            state = add(load(table, row, STATE, STATE), state, load(table, row, 0, STATE))
            at += step
        store(state, states, target, 0)
    return states
