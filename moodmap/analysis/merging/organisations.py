"""Merge handles with their names, and a firm's full name with its short ones."""

import re
from collections import Counter, defaultdict

from moodmap.analysis.merging.places import is_a_country, is_a_place
from moodmap.analysis.merging.register import SHORT_NAME, Entity, Register, are_companions, dominant

# These lists are model-written.
_AROUND_HANDLES = re.compile(
    r"(?:the)?(?:real|official|iam|its)?(.{4,}?)(?:official|real|help|support|assist|cares?)?"
)
_LEGAL_FORMS = frozenset("inc corp corporation co company ltd llc plc gmbh holdings com".split())
# The endings that say what kind of organisation a name is, by the one that stands for them.
_KINDS = {
    **dict.fromkeys(["airlines", "airline", "airways", "air"], "airlines"),
    **{kind: kind for kind in ("bank", "fc", "motors", "party")},
}
_VAGUE_KINDS = ("air",)  # `Nike Air` is no airline
_CLEAR_SHARE = 0.8
_SELDOM = 10  # times rarer
_WITH_FULL_NAME, _WITH_ABBREVIATION, _WITH_CASHTAG = 0.3, 0.1, 0.04  # of the texts
_COMPANIONS = 3  # of a cashtag, the commonest of which may be its firm


def merge_handles(register: Register) -> None:
    for handle in register.entities():
        is_handle = handle.named <= handle.size / 2
        if is_handle and (
            named := _within_affixes(register, handle) or _before_place(register, handle)
        ):
            register.merge(handle, named, "handle")


def _within_affixes(register: Register, handle: Entity) -> Entity | None:
    """`@realJohn` could be any John, so a person must have two names."""
    core = _AROUND_HANDLES.fullmatch(handle.key)
    named = register.find(core[1]) if core and core[1] != handle.key else None
    is_clear = named and (named.type == "ORG" or (named.type == "PER" and len(named.words) > 1))
    return named if is_clear else None


def _before_place(register: Register, handle: Entity) -> Entity | None:
    """Find the initials in `@ABCKenya` or `@ABC4Kenya`, or the code in `@ZRHAirport`."""
    for size in range(3, 6):
        named, rest = register.find(handle.key[:size]), handle.key[size:].removeprefix("4")
        is_place = rest == "airport" if named and named.type == "LOC" else is_a_country(rest)
        if named and named.name.isupper() and is_place:
            return named
    return None


def merge_firms(register: Register) -> None:
    kinds: dict[tuple[str, str], list[Entity]] = defaultdict(list)
    for firm in register.entities("ORG", "MENTION"):
        *start, ending = " ".join(firm.words).replace("air lines", "airlines").split(" ")
        if start and ending in _KINDS:
            kinds["".join(start), _KINDS[ending]].append(firm)
        bare = register.find(*_without_legal_forms(firm.words))
        if bare and bare.type == "ORG":
            register.merge(firm, bare, "legal form")

    full_names = register.by_word("ORG")
    for (stem, _), spellings in kinds.items():
        firm = max(spellings, key=lambda each: (each.is_listed, not _is_vague(each), each.named))
        for other in spellings:
            register.merge(other, firm, "handle" if other.type == "MENTION" else SHORT_NAME)
        if (bare := register.find(stem)) and _stands_for(bare, firm, full_names[stem]):
            is_seldom_written = _SELDOM * firm.named < bare.named and not firm.is_listed
            register.merge(*((firm, bare) if is_seldom_written else (bare, firm)), SHORT_NAME)


def merge_first_words(register: Register) -> None:
    """A rare word that is mostly written beside the organisation that it begins is short for it."""
    for word, firms in register.by_word("ORG").items():
        bare, firm = register.find(word), dominant(firms, _CLEAR_SHARE)
        if bare and firm and bare.type == "ORG" and firm.words[0] == word:
            is_rare = _SELDOM * bare.size < firm.size
            if is_rare and are_companions(bare, firm, 2 * _WITH_FULL_NAME):
                register.merge(bare, firm, SHORT_NAME)


def merge_initials(register: Register) -> None:
    """Initials stand for the one name that they fit and are often written beside."""
    by_initials = defaultdict(list)
    for firm in register.entities("ORG"):
        by_initials[firm.initials].append(firm)
    for short in register.entities("ORG", "PER"):
        are_initials = short.name.isupper() and not _is_cashtag(short)
        fitting = by_initials.get(short.key, ()) if are_initials else ()
        beside = [each for each in fitting if are_companions(short, each, _WITH_ABBREVIATION)]
        if len(beside) == 1:
            rarer, commoner = sorted([short, *beside], key=lambda each: each.size)
            register.merge(rarer, commoner, "initials")


def merge_cashtags(register: Register) -> None:
    """A cashtag stands for an organisation that has its letters, and is often named beside it."""
    firms, named_in = register.entities("ORG"), defaultdict(list)
    tickers = [each for each in firms if _is_cashtag(each) and len(each.key) > 1]
    for firm in firms if tickers else ():
        for text in () if _is_cashtag(firm) else firm.texts:
            named_in[text].append(firm)
    for ticker in tickers:
        counts = Counter(firm for text in ticker.texts for firm in named_in.get(text, ()))
        # Two letters fit many names, so only the commonest companion may have them.
        most = _COMPANIONS if len(ticker.key) > 2 else 1
        commonest = sorted(counts, key=lambda each: (-counts[each], each.key))[:most]
        fitting = [each for each in commonest if _abbreviates(ticker.key, each.key)]
        if fitting and are_companions(ticker, fitting[0], _WITH_CASHTAG):
            register.merge(ticker, fitting[0], "cashtag")


def _stands_for(bare: Entity, firm: Entity, rivals: list[Entity]) -> bool:
    if bare.type in ("ORG", "MENTION") and not _is_vague(firm):
        return dominant([firm, *rivals], _CLEAR_SHARE) is firm.whole
    is_rarer = bare.size < firm.whole.size and bare.type != "PER" and not is_a_place(bare.key)
    return is_rarer and are_companions(bare, firm.whole, _WITH_FULL_NAME)


def _abbreviates(short: str, name: str) -> bool:
    """A ticker may double a letter, as `AAXN` does."""
    letters = iter(name)
    return short[0] == name[0] and all(each in letters for each in re.sub(r"(.)\1", r"\1", short))


def _is_cashtag(firm: Entity) -> bool:
    return firm.name.startswith("$")


def _without_legal_forms(words: list[str]) -> list[str]:
    return _without_legal_forms(words[:-1]) if words[1:] and words[-1] in _LEGAL_FORMS else words


def _is_vague(firm: Entity) -> bool:
    return firm.words[-1] in _VAGUE_KINDS
