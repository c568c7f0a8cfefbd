"""Names that are codes, which taggers miss or mistype: cashtags, and the codes of airports."""

from functools import cache
from importlib import resources

import numpy as np
import polars as pl

from moodmap_udfs.entities.bio_labels import TYPES
from moodmap_udfs.entities.spans import Spans
from moodmap_udfs.kernels.scanner import GLUE
from moodmap_udfs.kernels.tagger_layers import UPPER
from moodmap_udfs.text.words import LETTERS, Words

_ORG, _LOC = TYPES.index("ORG"), TYPES.index("LOC")
_IS_MAJOR = "International|Intl|Intercontinental|Intcntl|Metro"
# These four lists are model-written. The first has codes that are commoner as something else.
_NEVER_AIRPORTS = """
    aap aca acc amd anc cia cnn cpr inc jan jul kia mba mlb ngo psa std suv tsa usa
""".split()
_ALSO_WORDS = """
    abe add ala ali all ama art asa bel ben bon bro bud bus can cap cuz dad dam day del dir dug ego
    far fat for fun geo gig gum gym hah han her hog jai kan kin lan lap las lee let lin liz los mad
    maj mao mar mel mia mir nan nap nas nat pac pen per pew pie pit pop pos rec res rex rob sal san
    sap sat saw sea sha sid sin sip son sub tag tai tap tip toe uni ver vie vin yum
""".split()
_BEFORE_PLACES, _BEFORE_STOPS = (
    "to from in for of - > /".split(),
    "at into via thru through".split(),
)
_OF_FLYING = """
    airline airlines airport bag baggage bags board boarding cancelled canceled connect connecting
    connection delay delayed delays departure flew flight flights flt fly flying gate landed landing
    layover leg luggage nonstop plane rebook rebooked route runway standby stranded stuck tarmac
    terminal ✈
""".split()


def with_cashtags(tagged: Spans, words: Words) -> Spans:
    """`$AAPL` is an organisation, and `A$AP` and `$5` are not."""
    signs = words.norms.where(words.norms.vocabulary.is_in(["$"]))
    signs = signs[words.can_go_on[signs + 1]]
    is_in_word = (
        words.can_go_on[signs] & (words.gaps[signs] == GLUE) & (words.kinds[signs - 1] == LETTERS)
    )
    signs = signs[
        ~is_in_word & (words.gaps[signs + 1] == GLUE) & (words.kinds[signs + 1] == LETTERS)
    ]
    if not len(signs):
        return tagged
    tickers = words.norms.vocabulary[words.norms.ids[signs + 1]].words
    signs = signs[tickers.str.contains("^[a-z]{1,5}$").to_numpy()]
    return tagged.replaced_by(Spans(signs, signs + 2, np.full(len(signs), _ORG)))


def with_airports(tagged: Spans, words: Words) -> Spans:
    """Capitals, a preposition or a route, and talk of flying are each a sign of an airport.

    Two are enough for a code that is no word. Only talk of flying overrules the tagger.
    """
    norms = words.norms
    codes = norms.where(norms.vocabulary.is_in(_airport_codes()))
    is_upper = (words.cases[codes] == UPPER) & ~words.is_shouted(codes)
    codes, is_upper = (
        each[is_upper | ~words.is_norm(codes, *_ALSO_WORDS)] for each in (codes, is_upper)
    )
    is_stop = words.follows(codes, *_BEFORE_STOPS)
    is_route = np.isin(codes + 2, codes) & words.follows(
        np.minimum(codes + 2, len(norms.ids) - 1), *_BEFORE_PLACES
    )
    is_route |= np.isin(codes - 2, codes[is_route])
    is_placed = is_stop | is_route | words.follows(codes, *_BEFORE_PLACES)
    of_flying = norms.having(norms.vocabulary.is_in(_OF_FLYING))
    is_flown = is_route | (is_stop & is_upper) | np.isin(norms.tweet_at(codes), of_flying)

    signs = is_upper * 1 + is_placed + is_flown
    found = Spans(codes, codes + 1, np.full(len(codes), _LOC))
    is_sure = signs >= 2 + words.is_norm(codes, *_ALSO_WORDS)
    is_alone = tagged.ends - tagged.starts == 1
    is_overruled = is_alone & np.isin(tagged.starts, codes[is_sure & is_flown])
    return tagged[~is_overruled].overlaid(found[is_sure])


@cache
def airports() -> pl.DataFrame:
    """Give the `code` and the `city` of the major airports, from the package airportsdata."""
    every = _read("airports.csv").filter(pl.col("iata").str.len_chars() == 3)
    is_listed = pl.col("iata").is_in(_read("iata_macs.csv")["Airport Code"].implode())
    major = every.filter(pl.col("name").str.contains(_IS_MAJOR) | is_listed)
    return major.filter(~pl.col("iata").str.to_lowercase().is_in(_NEVER_AIRPORTS)).select(
        "city", code="iata"
    )


def city_codes() -> pl.DataFrame:
    """Give the `code` of each `city` that has several airports, such as `NYC`."""
    return _read("iata_macs.csv").select(city="City Name", code="City Code").unique()


@cache
def _airport_codes() -> tuple[str, ...]:
    return tuple(airports()["code"].str.to_lowercase())


def _read(name: str) -> pl.DataFrame:
    return pl.read_csv((resources.files("airportsdata") / name).read_bytes(), infer_schema=False)
