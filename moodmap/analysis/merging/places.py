"""Merge places with their short forms, by the packages pycountry and airportsdata."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import pycountry

from moodmap.analysis.merging.register import Entity, Register, dominant
from moodmap_udfs.entities.codes import airports, city_codes
from moodmap_udfs.entities.keys import keys_of

_CLEAR_SHARE = 0.85
_ARTICLES = ("the", "el", "la", "las", "le", "los")
_TEXTS_A_READING = 10  # that a place needs, for each other place that its code could be
_WRITE_CODES = ("US", "CA", "AU")  # the countries whose people write a state's code
_LEAST_TEXTS = 5  # of a place that no gazetteer gives these initials


def merge_short_forms(register: Register) -> None:
    """A short form that several places have goes to the one that clearly leads in the corpus."""
    found = {each.key: each for each in register.entities("LOC")}
    places, by_initials = _places(), defaultdict(list)
    for entity in found.values():
        if entity.initials and " " in entity.spelling and entity.size >= _LEAST_TEXTS:
            by_initials[entity.initials].append(entity)

    def named(place: list[str]) -> list[Entity]:
        return [found[key] for key in place if key in found and key not in _short_forms()]

    for first, *others in filter(None, map(named, places)):
        for other in others:
            register.merge(other, first, "place")
    unnamed = defaultdict(list)
    for key, short in found.items():
        listed = _short_forms().get(key, [])
        rivals = [each for number in listed for each in named(places[number])]
        rivals += [each for each in by_initials.get(key, ()) if 10 * each.size >= short.size]
        # An airport is not its city, but it keeps `FRA` from being taken for France.
        city = found.get(_airport_cities().get(key, ""))
        place = dominant([*rivals, city] if city else rivals, _CLEAR_SHARE)
        readings = len(listed) + (key in _airport_cities())
        is_rival = place in [each.whole for each in rivals]
        if place and is_rival and place.size >= _TEXTS_A_READING * (readings - 1):
            register.merge(short, place, "place")
        elif readings == len(listed) == 1 and not rivals:
            unnamed[listed[0]].append(short)
    for first, *others in unnamed.values():
        for other in others:
            register.merge(other, first, "place")


def merge_articles(register: Register) -> None:
    """`Hague` is `The Hague`, but `Salvador` is a place of its own."""
    for place in register.entities("LOC"):
        bare = register.find(*place.words[1:]) if place.words[0] in _ARTICLES else None
        if bare and bare.type == "LOC" and is_a_place(place.key) and not is_a_place(bare.key):
            register.merge(bare, place, "place")


def is_a_country(key: str) -> bool:
    return key in _country_keys()


def is_a_place(key: str) -> bool:
    return key in _place_keys()


@cache
def _places() -> list[list[str]]:
    """Give the keys of each place's names and codes. Its usual name is first."""
    spellings = [list(filter(None, place)) for place in _spellings()]
    keys = iter(keys_of([spelling for place in spellings for spelling in place]))
    return [list(dict.fromkeys([next(keys) for _ in place])) for place in spellings]


def _spellings() -> Iterator[Iterable[str | None]]:
    for country in pycountry.countries:
        names = [getattr(country, f, None) for f in ("common_name", "name", "official_name")]
        initials = re.sub("[^A-Z]", "", country.name)
        yield *names, country.alpha_2, country.alpha_3, initials if initials[1:] else None
    for state in pycountry.subdivisions:
        if state.country_code in _WRITE_CODES:
            yield state.name, state.code.partition("-")[2]
    for city, code in sorted(city_codes().join(airports(), on="code", how="anti").iter_rows()):
        is_spelt_out = code == "".join(word[0] for word in f"{city} City".split())
        yield city, f"{city} City" if is_spelt_out else None, code


@cache
def _short_forms() -> dict[str, list[int]]:
    """Give the numbers of the places that have each code."""
    numbers = defaultdict(list)
    for number, (_, *others) in enumerate(_places()):
        for key in others:
            if len(key) <= 3:
                numbers[key].append(number)
    return dict(numbers)


@cache
def _airport_cities() -> dict[str, str]:
    major = airports().drop_nulls()
    return dict(zip(keys_of(major["code"]), keys_of(major["city"]), strict=True))


@cache
def _country_keys() -> set[str]:
    return set(keys_of([country.name for country in pycountry.countries]))


@cache
def _place_keys() -> set[str]:
    return {*_airport_cities().values(), *(key for place in _places() for key in place)}
