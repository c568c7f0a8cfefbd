"""Names that are one entity are counted together, and no others are."""

import itertools

import polars as pl
import pytest

from moodmap import count_entities
from moodmap.analysis.merging import find_merges
from moodmap_udfs.entities.keys import key_of


def merged(corpus, listed=()):
    """Take the number of texts that have each `name/TYPE`, or several joined by ` + `."""
    rows, wordings = [], itertools.count()
    for names, texts in corpus.items():
        for wording in itertools.islice(wordings, texts):
            for name in names.split(" + "):
                text, _, kind = name.partition("/")
                given = text if text in listed else None
                rows.append((key_of(text), text, kind or "MENTION", given, wording))
    schema = dict.fromkeys(["key", "text", "type", "name"], pl.String) | {"wording": pl.Int64}
    names = find_merges(pl.DataFrame(rows, schema, orient="row")).names
    return {name: set(aliases) for name, aliases in names.group_by("name").agg("alias").rows()}


def test_titles_honorifics_a_surname_and_a_handle_join_the_full_name():
    spellings = ["Okafor", "President Okafor", "PM Okafor", "Okafor Ji", "Mr Helen Okafor"]
    corpus = {f"{name}/PER": 20 for name in spellings}
    corpus |= {"Helen Okafor/PER": 30, "@realHelenOkafor": 9}
    assert merged(corpus) == {"Helen Okafor": {*spellings, "@realHelenOkafor"}}


def test_relatives_and_events_stay_apart():
    corpus = {"Okafor/PER": 90, "Helen Okafor/PER": 60, "Ada Okafor/PER": 4, "Mrs Okafor/PER": 2}
    corpus |= {"Leeds/LOC": 50, "Leeds Marathon/MISC": 40, "Leeds United/ORG": 40}
    assert merged(corpus) == {"Helen Okafor": {"Okafor"}}


@pytest.mark.parametrize(
    "corpus",
    [
        {"Varga/PER": 50, "Ilona Varga/PER": 30, "Peter Varga/PER": 12},
        {"Varga/PER": 40, "Ilona Varga/PER": 900, "Peter Varga/PER": 60},
        {"Kim Jordan/PER": 50, "Kim Jordan Jr/PER": 9},
        {"Shivaji/PER": 20, "Shiva/PER": 20},
        {"$KO/ORG + Cola/ORG": 20, "$KO/ORG + Kodak/ORG": 9},
        {"Air/ORG": 9, "@AirKenya": 50},
        {"El Salvador/LOC": 50, "Salvador/LOC": 9},
        {"Hurricane Ida/MISC": 50, "Ida/PER": 9},
        {"James/PER": 50, "Lee James/PER": 30, "James Holt/PER": 30},
        {"Varga/PER": 500, "Ilona Varga/PER": 3},
        {"Varga/PER": 5, "Ilona Varga/PER": 1},
        {"Jordan/LOC": 50, "Kim Jordan/PER": 50},
        {"Emily/PER": 9, "Emily Stone/PER": 12},
        {"Kim Jordan/PER": 50, "Kim B Jordan/PER": 9},
        {"Dr Pepper/ORG": 20, "Pepper/PER": 20},
        {"@realJohn": 20, "John/PER": 20},
        {"Nike/ORG": 20, "Nike Air/ORG": 40},
        {"Atlas/ORG": 50, "Atlas Airlines/ORG": 20, "Atlas Bank/ORG": 20},
        {"Alaska/LOC + @AlaskaAir": 9, "@AlaskaAir": 50},
        {"RC/ORG": 20, "Red Cross/ORG": 200},
        {"$MS/ORG": 20, "Microsoft/ORG": 50},
        {"Mexico/LOC": 50, "Mexico City/LOC": 50},
        {"CA/LOC": 20, "California/LOC": 50, "Canada/LOC": 30},
        {"CO/LOC": 5, "Colombia/LOC": 2},
        {"PHL/LOC": 50, "Philippines/LOC": 12, "Philadelphia/LOC": 20},
        {"US/LOC": 50, "US Airways/ORG": 50},
    ],
    ids=str,
)
def test_what_is_not_clear_is_not_merged(corpus):
    assert merged(corpus) == {}


NORDIC = {"Nordic Airlines/ORG": 9, "@NordicAir": 90}


@pytest.mark.parametrize(
    ("name", "corpus"),
    [
        ("Ilona Varga", {"Ilona Varga/PER": 90, "Ilona/PER": 9}),
        (
            "Ilona Varga",
            {"Ilona Varga/PER": 90, "Ilona Varga Holt/PER": 9, "Ilona Maria Varga/PER": 5},
        ),
        ("Typhoon Mawar", {"Typhoon Mawar/MISC": 9, "Mawar/MISC": 20}),
        ("Los Angeles", {"Los Angeles/LOC": 9, "Angeles/LOC": 2}),
        ("WWF", {"WWF/ORG": 9, "@WWFKenya": 5}),
        ("Polar Express", {"Polar Express/ORG": 90, "Polar/ORG + Polar Express/ORG": 4}),
        ("Varga", {"Varga/PER": 90, "Vargaji/PER": 9}),
        ("Nordic Airlines", NORDIC | {"Nordic/ORG": 30, "@NordicAssist": 3}),
        ("Nordic Airlines", NORDIC | {"NA/ORG + @NordicAir": 9}),
        ("Nordic Airlines", NORDIC | {"Nordic/MISC + @NordicAir": 9}),
        ("Polar", {"Polar/ORG": 300, "polar airways/ORG": 2, "Polar Inc./ORG": 4}),
        ("WWF", {"WWF/ORG": 90, "World Wildlife Fund/ORG + WWF/ORG": 4}),
        ("Netflix", {"Netflix/ORG": 9, "$NFLX/ORG": 40, "$NFLX/ORG + Netflix/ORG": 9}),
        ("United States", {"US/LOC": 90, "USA/LOC": 40, "United States/LOC": 2}),
        ("U.S.", {"U.S./LOC": 9, "USA/LOC": 4}),
        ("United Kingdom", {"UK/LOC": 90, "United Kingdom/LOC": 1}),
        ("Queensland", {"QLD/LOC": 9, "Queensland/LOC": 4}),
        ("California", {"CA/LOC": 9, "California/LOC": 40}),
        ("New York", {"NYC/LOC": 9, "New York/LOC": 9, "New York City/LOC": 2, "NY/LOC": 3}),
        ("Kuala Lumpur", {"KL/LOC": 9, "Kuala Lumpur/LOC": 40}),
    ],
    ids=str,
)
def test_short_forms_join_their_name(name, corpus):
    spellings = {each.partition("/")[0] for names in corpus for each in names.split(" + ")}
    assert merged(corpus) == {name: spellings - {name}}


def test_a_listed_name_takes_variants_but_is_never_one():
    corpus = {"Okafor/PER": 20, "Helen Okafor/PER": 20, "Dr Okafor/PER": 5}
    assert merged(corpus, listed=["Okafor"]) == {"Okafor": {"Dr Okafor"}}


def test_a_tweet_counts_once_for_a_merged_entity_unless_the_user_says_otherwise(spark):
    def people(*names):
        return "Neutral", [(name, "PER", key_of(name)) for name in names]

    rows = [people("Helen Okafor", "Okafor")] * 4 + [people("Okafor")] * 2 + [people("Boss")]
    tweets = spark.createDataFrame(
        rows, "emotion string, entities array<struct<text string, type string, key string>>"
    )

    def counted(**options):
        counts = count_entities(tweets, **options).collect()
        return {row.key: (row.name, row.tweets, row.merged) for row in counts}

    assert counted() == {"helenokafor": ("Helen Okafor", 6, ["Okafor"]), "boss": ("Boss", 1, None)}
    apart = counted(merge=False)
    assert {key: row[1] for key, row in apart.items()} == {"helenokafor": 4, "okafor": 6, "boss": 1}
    assert counted(aliases={"Okafor": []}) == apart
    assert counted(aliases={"Helen OKAFOR": ["Boss"]}) == {
        "helenokafor": ("Helen OKAFOR", 7, ["Okafor"])
    }
