"""Hash strings, and look hashes up. Stored models depend on every constant here."""

import numpy as np

from moodmap_udfs.kernels.compiler import Hashes, Ints, Longs, Octets, kernel, step

BASE = np.uint64(0x9E3779B97F4A7C15)
ABSENT = -1

MIXER = np.uint64(0xBF58476D1CE4E5B9)
_HALF = np.uint64(32)


@step
def mixed(value: np.uint64) -> np.uint64:
    return (value ^ value >> _HALF) * MIXER


@kernel
def hash_strings(octets: Octets, bounds: Longs) -> Hashes:
    """Hash each string's bytes as a polynomial modulo 2**64."""
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for string in range(len(hashes)):
        total, power = np.uint64(0), BASE
        for at in range(np.uint64(bounds[string]), np.uint64(bounds[string + 1])):
            total += power * np.uint64(octets[at])
            power *= BASE
        hashes[string] = mixed(total)
    return hashes


@kernel
def hash_tweets(word_hashes: Hashes, ids: Ints, offsets: Ints) -> Hashes:
    """Hash each tweet's words in order, but for those whose own hash is given as 0."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for tweet in range(len(hashes)):
        total, power = np.uint64(0), BASE
        for token in range(offsets[tweet], offsets[tweet + 1]):
            word = word_hashes[ids[token]]
            total += power * word
            power *= BASE if word else np.uint64(1)
        hashes[tweet] = mixed(total)
    return hashes


@kernel
def hash_ngrams(word_hashes: Hashes, ids: Ints, offsets: Ints, size: int) -> Hashes:
    """Hash the n-gram that ends at each token. The last of `word_hashes` pads a tweet's start."""
    hashes = np.empty(len(ids), np.uint64)
    for token in range(len(ids)):
        hashes[token] = word_hashes[ids[token]]
    for back in range(1, size):
        for tweet in range(len(offsets) - 1):
            first = offsets[tweet]
            for token in range(first, offsets[tweet + 1]):
                earlier = ids[token - back] if token - back >= first else len(word_hashes) - 1
                hashes[token] += word_hashes[np.uint64(earlier)] * BASE
    return hashes


@kernel
def hash_byte_runs(octets: Octets, bounds: Longs, size: int) -> tuple[Hashes, Ints]:
    """Hash each run of `size` bytes (8 at most) in `<word>`, and give each word's offsets."""
    hashes, offsets = (
        np.empty(len(octets) + 2 * len(bounds), np.uint64),
        np.empty(len(bounds), np.int32),
    )
    count = offsets[0] = 0
    for word in range(len(bounds) - 1):
        start, end, run = bounds[word] - 1, bounds[word + 1], np.uint64(0)
        for at in range(start, end + 1):
            octet = ord("<") if at == start else ord(">") if at == end else octets[at]
            run = run >> np.uint64(8) | np.uint64(octet) << np.uint64(56)
            if at - start >= size - 1:
                unused = np.uint64(64 - 8 * size)
                hashes[count] = mixed(run >> unused << unused)
                count += 1
        offsets[word + 1] = count
    return hashes[:count], offsets


@step
def home_of(key: np.uint64, size: int) -> int:
    return np.int64(key >> _HALF) & size - 1


@step
def cell_of(key: np.uint64, cells: Ints, size: int, keys: Hashes) -> int:
    """Find a key's cell among the first `size`, or else the empty one that it would take.

    A cell holds a place in `keys`, or ABSENT. `size` is a power of two.
    """
    cell = home_of(key, size)
    while cells[cell] != ABSENT and keys[np.uint32(cells[cell])] != key:
        cell = cell + 1 & size - 1
    return cell


@step
def fill_cells(cells: Ints, size: int, keys: Hashes, count: int) -> None:
    """Enter the first `count` keys. Of two that are equal, the first is found."""
    for cell in range(size):
        cells[cell] = ABSENT
    for place in range(count - 1, -1, -1):
        cells[cell_of(keys[place], cells, size, keys)] = place


@step
def cells_for(count: int) -> int:
    """With at most half of the cells full, a search is short."""
    size = 1024
    while size < 2 * count:
        size *= 2
    return size


@kernel
def index_hashes(keys: Hashes) -> Ints:
    cells = np.empty(cells_for(len(keys)), np.int32)
    fill_cells(cells, len(cells), keys, len(keys))
    return cells


@kernel
def find_hashes(sought: Hashes, cells: Ints, keys: Hashes) -> Ints:
    places = np.empty(len(sought), np.int32)
    for at in range(len(sought)):
        places[at] = cells[cell_of(sought[at], cells, len(cells), keys)]
    return places


@kernel
def find_first_uses(hashes: Hashes, offsets: Ints) -> tuple[Ints, Ints]:
    """Give the places of the hashes that are new in their run, and the number of each one's run."""
    places, runs = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    cells, count = np.empty(cells_for(len(hashes)), np.int32), 0
    fill_cells(cells, len(cells), hashes, count)
    for run in range(len(offsets) - 1):
        for at in range(offsets[run], offsets[run + 1]):
            cell = cell_of(hashes[at], cells, len(cells), hashes)
            places[count], runs[count] = at, run
            count += cells[cell] < offsets[run]
            cells[cell] = at
    return places[:count], runs[:count]


@kernel
def number_hashes(hashes: Hashes) -> tuple[Ints, Ints]:
    """Number the distinct hashes as they come. Give each one's number, and each number's first."""
    numbers, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    cells, count = np.empty(cells_for(len(hashes)), np.int32), 0
    fill_cells(cells, len(cells), hashes, count)
    for at in range(len(hashes)):
        cell = cell_of(hashes[at], cells, len(cells), hashes)
        if cells[cell] == ABSENT:
            cells[cell], numbers[at], firsts[count] = at, count, at
            count += 1
        else:
            numbers[at] = numbers[cells[cell]]
    return numbers, firsts[:count]
