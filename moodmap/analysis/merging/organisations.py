"""Merge handles with their names, and a firm's full name with its short ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from moodmap.analysis.merging.places import is_a_place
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
_SELDOM = 20  # a full name that is this many times rarer than the short one is not shown
_WITH_FULL_NAME, _WITH_ABBREVIATION = 0.3, 0.1  # of the texts
_SHORTEST_TICKER = 2


def merge_handles(register: Register) -> None:
    """`@realJohn` could be any John, so a person must have two names."""
    for handle in register.entities("MENTION"):
        core = _AROUND_HANDLES.fullmatch(handle.key)
        named = register.find(core[1]) if core else None
        if named and (named.type == "ORG" or (named.type == "PER" and len(named.words) > 1)):
            register.merge(handle, named, "handle")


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


def merge_abbreviations(register: Register) -> None:
    """Initials, or a cashtag, stand for a name that they fit and are often written beside."""
    firms = register.entities("ORG")
    by_initials = defaultdict(list)
    for firm in firms:
        by_initials[firm.initials].append(firm)
    for short in firms:
        full = (
            dominant(by_initials.get(short.key, ()), _CLEAR_SHARE) if short.name.isupper() else None
        )
        if full and are_companions(short, full, _WITH_ABBREVIATION):
            rarer, commoner = sorted([short, full], key=lambda each: each.size)
            register.merge(rarer, commoner, "initials")
    for ticker, firm in _commonest_companions(register.entities("ORG")):
        letters = iter(firm.key)
        fits = all(letter in letters for letter in re.sub(r"(.)\1", r"\1", ticker.key))
        if (
            fits
            and firm.key[0] == ticker.key[0]
            and are_companions(ticker, firm, _WITH_ABBREVIATION)
        ):
            register.merge(ticker, firm, "cashtag")


def _stands_for(bare: Entity, firm: Entity, rivals: list[Entity]) -> bool:
    if bare.type in ("ORG", "MENTION") and not _is_vague(firm):
        return dominant([firm, *rivals], _CLEAR_SHARE) is firm.whole
    is_rarer = bare.size < firm.whole.size and bare.type != "PER" and not is_a_place(bare.key)
    return is_rarer and are_companions(bare, firm.whole, _WITH_FULL_NAME)


def _commonest_companions(firms: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """Give each cashtag with the organisation that its texts name most."""
    tickers = [
        each for each in firms if each.name.startswith("$") and len(each.key) >= _SHORTEST_TICKER
    ]
    named_in = defaultdict(list)
    for firm in firms if tickers else ():
        for text in () if firm.name.startswith("$") else firm.texts:
            named_in[text].append(firm)
    for ticker in tickers:
        counts = Counter(firm for text in ticker.texts for firm in named_in.get(text, ()))
        if counts:
            yield ticker, max(counts, key=lambda each: (counts[each], each.key))


def _without_legal_forms(words: list[str]) -> list[str]:
    return _without_legal_forms(words[:-1]) if words[1:] and words[-1] in _LEGAL_FORMS else words


def _is_vague(firm: Entity) -> bool:
    return firm.words[-1] in _VAGUE_KINDS
