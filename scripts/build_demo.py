"""Write the demo's sample: four weeks of travellers' posts, made of model-written phrases.

    python scripts/build_demo.py

The places are real, but nothing that the posts say of them is. The carriers are made up.
"""

import random
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

from moodmap.resources import DATA
from moodmap.storage.small_csv import to_csv

_POSTS = 1600
_START, _DAYS = datetime(2026, 3, 2, tzinfo=UTC), 28
_OWN_MOOD = 0.5  # of a place's posts; the rest have the usual mix
_OWN_FAULT = 0.85


def main() -> None:
    phrases = tomllib.loads(Path(__file__).with_name("demo_phrases.toml").read_text())
    moods, draw = phrases["moods"], random.Random(0)
    places = [(place, name) for name, mood in moods.items() for place in mood["places"]]
    fame = [
        1 / (4 + mood["places"].index(place)) for place, name in places for mood in [moods[name]]
    ]
    posts = []

    def add(day: float, mood: dict, place: str) -> None:
        text = f"{draw.choice(mood['starts'])} {draw.choice(mood['ends'])}".format(place)
        add_text(day, mood, text)

    def add_text(day: float, mood: dict, text: str) -> None:
        means = draw.choices(["Air", "Rail", "Road"], mood["air_rail_road"])[0]
        posts.append((f"{_START + timedelta(days=day):%Y-%m-%dT%H:%M:00Z}", means, text))

    for place, own in draw.choices(places, fame, k=_POSTS):
        usual = draw.choices(list(moods), [mood["share"] for mood in moods.values()])[0]
        add(draw.uniform(0, _DAYS), moods[own if draw.random() < _OWN_MOOD else usual], place)
    for event in phrases["events"]:
        for _ in range(event["posts"]):
            add(event["day"] + draw.random(), event, draw.choice(event["places"]))
    for _ in range((carriers := phrases["carriers"])["posts"]):
        add_text(draw.uniform(0, _DAYS), carriers, _opposed(carriers, draw))
    rows = [(number, *post) for number, post in enumerate(sorted(posts), 1)]
    content = to_csv(("id", "created_at", "transport", "text"), rows)
    (DATA / "demo-model-written.csv").write_bytes(content)


def _opposed(carriers: dict, draw: random.Random) -> str:
    faults = carriers["faults"]
    blamed, other = draw.sample(list(faults), 2)
    praise = draw.choice(carriers["praises"]).format(draw.choice(carriers["praised"]))
    blame = draw.choice(faults[blamed if draw.random() < _OWN_FAULT else other]).format(blamed)
    return f"{praise}{draw.choice(carriers['links'])}{blame}"


if __name__ == "__main__":
    main()
