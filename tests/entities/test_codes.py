import pytest


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Stranded at CLT after a late arrival from MSP", ["CLT", "MSP"]),
        ("my bag went to JFK without me", ["JFK"]),
        ("SEA-DEN is oversold", ["SEA", "DEN"]),
        ("finally landed in phx", ["phx"]),
        ("flight to SAN is boarding", ["SAN"]),
    ],
)
def test_an_airport_code_is_a_place(tag, text, places):
    assert [name[:2] for name in tag(text)[0]] == [(place, "LOC") for place in places]


@pytest.mark.parametrize(
    "text",
    [
        "JFK was the best president we had",
        "this flight is so much FUN",
        "thanks for ALL the help",
        "I gave my bag to her",
    ],
)
def test_a_word_that_is_also_a_code_is_no_airport(tag, text):
    assert "LOC" not in [kind for _, kind, _ in tag(text)[0]]


def test_a_cashtag_is_an_organisation(tag):
    [found] = tag("sold $NFLX and $tsla, bought $F for $12 and 30$")
    assert found == [("$NFLX", "ORG", "nflx"), ("$tsla", "ORG", "tsla"), ("$F", "ORG", "f")]
    assert not any(text.startswith("$") for text, *_ in tag("A$AP and Ke$ha cost $ much $")[0])


def test_a_placeholder_is_no_entity_unless_it_is_listed(tag):
    text = "@user @USER thanks to @username and @user_ann HTTPURL"
    assert tag(text) == [[("@user_ann", "MENTION", "userann")]]
    assert len(tag(text, aliases={"Support": ["@user"]})[0]) == 3
