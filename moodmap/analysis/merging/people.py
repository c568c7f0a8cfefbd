"""Merge a person's names: with a title and without, and a part with the whole."""

from moodmap.analysis.merging.register import Entity, Register, dominant
from moodmap_udfs.text.spelling import is_everyday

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

_STORMS = ("hurricane", "typhoon", "cyclone", "superstorm", "storm")
_LONGEST_MARK = 3  # letters, as in `III`

# Far more people share a first name than a surname, so it needs more evidence.
_SURNAME_LEAD, _FIRST_NAME_LEAD = 4, 10  # texts of the full name, for each of its rivals'
_LEAST_TEXTS, _LEAST_TEXTS_FOR_LONGER_NAME, _LEAST_TEXTS_FOR_FIRST_NAME = 3, 5, 50
_MOST_BARE = 30  # uses of a surname alone, for each of the full name
_FAR_MORE, _UNRIVALLED = 3, 30


def merge_titles(register: Register) -> None:
    for titled in register.entities("PER", "MISC"):
        if titled.type == "PER" or titled.words[-1] in _HONORIFICS:
            person = register.find(*_without_titles(titled.words))
            bare = register.find(titled.key.removesuffix("ji"))
            # An honorific may be written onto a name, but `Shivaji` is not `Shiva`.
            if bare and len(bare.key) >= _SHORTEST_GLUED and bare.size >= _FAR_MORE * titled.size:
                person = bare
            if person and person.type == "PER":
                register.merge(titled, person, "title")


def merge_longer_names(register: Register) -> None:
    """A third name may come last or in the middle. `Jr` and an initial often mark someone else."""
    for long in register.entities("PER"):
        is_written = long.size >= _LEAST_TEXTS_FOR_LONGER_NAME and long.spelling.count(" ") == 2
        if is_written and len(long.words) == 3 and min(map(len, long.words)) > _LONGEST_MARK:
            first, second, third = long.words
            usual = register.find(first, second) or register.find(first, third)
            is_usual = usual and usual.type == "PER" and usual.size >= _FAR_MORE * long.size
            if usual and is_usual and not is_everyday(third):  # an airport may have a name too
                register.merge(long, usual, "longer name")


def merge_short_names(register: Register) -> None:
    full_names = register.by_word("PER")
    # Surnames come first, since they add to the evidence for first names.
    for reason, stands_for in (("surname", _is_surname_of), ("first name", _is_first_name_of)):
        for short in register.entities("PER"):
            known = [each for each in full_names[short.key] if " " in each.spelling]
            if len(short.words) == 1 and (full := dominant(known, 0)):
                # `Alan M. Turing` is no rival of `Alan Turing`, but `Sara Turing` is.
                rivals = (
                    each for each in known if not {full.words[0], full.words[-1]} <= set(each.words)
                )
                if stands_for(short, full, sum(each.size for each in rivals)):
                    register.merge(short, full, reason)


def merge_storms(register: Register) -> None:
    for storm in register.entities("MISC"):
        bare = register.find(*storm.words[1:]) if storm.words[0] in _STORMS else None
        if bare and bare.type == "MISC":
            register.merge(bare, storm, "title")


def _is_surname_of(short: Entity, full: Entity, of_rivals: int) -> bool:
    """However far one person leads, the others must be too rare to account for the surname."""
    is_common = full.size >= max(_LEAST_TEXTS, short.size / _MOST_BARE)
    is_clear = _SURNAME_LEAD * of_rivals <= full.size and 2 * of_rivals <= short.size
    return (
        full.words[-1] == short.key
        and is_common
        and (is_clear or _UNRIVALLED * of_rivals <= full.size)
    )


def _is_first_name_of(short: Entity, full: Entity, of_rivals: int) -> bool:
    least = max(_LEAST_TEXTS_FOR_FIRST_NAME, _FAR_MORE * short.size, _FIRST_NAME_LEAD * of_rivals)
    return full.words[0] == short.key and full.size >= least


def _without_titles(words: list[str]) -> list[str]:
    start, end = 0, len(words)
    while start < end - 1 and words[start] in _TITLES:
        start += 1
    while start < end - 1 and words[end - 1] in _HONORIFICS:
        end -= 1
    return words[start:end]
