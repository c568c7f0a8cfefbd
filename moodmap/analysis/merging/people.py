"""Merge a person's names: with a title and without, and a part with the whole."""

from collections.abc import Sequence

from moodmap.analysis.merging.register import Entity, Register, dominant

# These lists are model-written. `Mrs` and `Lady` are not here: they often make another person.
_TITLES = frozenset(
    """
    president pres prez potus vice vp former ex elect prime minister pm chancellor chief cm premier
    senator sen governor gov mayor rep congressman congresswoman speaker secretary sec judge justice
    coach dr doctor prof professor mr mister sir shri sri shree smt hon honble honourable honorable
    presidente presidenta presidentin prasident kanzlerin kanzler ministro ministra herr monsieur
    """.split()
)
_HONORIFICS = frozenset("ji jee jis sir sahab saheb sahib saab garu san".split())
_SHORTEST_GLUED = 4  # letters of a name that an honorific is written onto

# A surname is taken for a full name on less evidence than a first name is, which far more share.
_OF_SURNAME, _OF_FIRST_NAME = 0.8, 0.95  # the full name's share, among all that have the word
_LEAST_TEXTS, _LEAST_TEXTS_FOR_FIRST_NAME = 3, 50
_MOST_BARE = 30  # uses of a surname alone, for each of the full name


def merge_titles(register: Register) -> None:
    for titled in register.entities("PER", "MISC"):
        words = _without_titles(titled.words)
        if len(words) == 1 and len(words[0]) >= _SHORTEST_GLUED + 2:
            words = [words[0].removesuffix("ji")]
        person = register.find(*words)
        if (
            person
            and person.type == "PER"
            and (titled.type == "PER" or titled.words[-1] in _HONORIFICS)
        ):
            register.merge(titled, person, "title")


def merge_short_names(register: Register) -> None:
    full_names = register.by_word("PER")
    for short in register.entities("PER"):
        if len(short.words) == 1 and (full := _clear_full_name(full_names[short.key])):
            is_common = full.size >= max(_LEAST_TEXTS, short.size / _MOST_BARE)
            if full.words[-1] == short.key and is_common and " " in full.spelling:
                register.merge(short, full, "surname")
    for short in register.entities("PER"):
        if len(short.words) == 1 and (full := dominant(full_names[short.key], _OF_FIRST_NAME)):
            is_common = full.size >= max(_LEAST_TEXTS_FOR_FIRST_NAME, 3 * short.size)
            if full.words[0] == short.key and is_common:
                register.merge(short, full, "first name")


def _clear_full_name(rivals: Sequence[Entity]) -> Entity | None:
    """`Donald J. Trump` is no rival of `Donald Trump`, but `Ivanka Trump` is."""
    best = dominant(rivals, 0)
    others = [each for each in rivals if best and each.words[0] != best.words[0]]
    return best if best and dominant([best, *others], _OF_SURNAME) is best else None


def _without_titles(words: list[str]) -> list[str]:
    start, end = 0, len(words)
    while start < end - 1 and words[start] in _TITLES:
        start += 1
    while start < end - 1 and words[end - 1] in _HONORIFICS:
        end -= 1
    return words[start:end]
