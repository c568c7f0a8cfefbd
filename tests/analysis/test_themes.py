import random

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from moodmap import MoodmapError, analyse
from moodmap.analysis.themes.files import MOST_THEMES, read_themes
from moodmap.analysis.themes.learning import learn_themes
from moodmap.analysis.themes.theme import Theme, finder_of
from moodmap_udfs.analysis.followed import sampled_voices

SUBJECTS = [
    "luggage suitcase baggage carousel",
    "refund payment invoice deposit",
    "wifi router signal modem",
]
CHINESE = ["行李 箱子 背包 丢失", "退款 发票 付款 押金", "网络 信号 宽带 密码"]
OWN = [Theme("bags", ["lost bag", "luggage"]), Theme("waiting", ["on hold", "delay"])]


def texts_on(subjects, joint=" ", count=300):
    chance, fillers = random.Random(0), "awful thanks lol today the so Acme".split()
    return [
        joint.join(
            [
                *chance.sample(subjects[n % 3].split(), 2),
                *chance.sample(fillers * (joint == " ") or "，。！", 3),
                str(n),
            ]
        )
        for n in range(count)
    ]


@pytest.mark.parametrize(("subjects", "joint"), [(SUBJECTS, " "), (CHINESE, "的")])
def test_themes_are_subjects_and_not_names_feelings_or_styles(subjects, joint):
    themes = learn_themes(pl.DataFrame({"text": texts_on(subjects, joint), "names": "Acme"}))
    words = [sorted(set(" ".join(theme.phrases).split())) for theme in themes]
    assert sorted(words) == sorted(sorted(each.split()) for each in subjects)
    assert all(set(theme.name.split(", ")) <= set(theme.phrases) for theme in themes)


@pytest.mark.parametrize("texts", [[], ["so tired"] * 3, [f"😀 {n}" for n in range(50)]])
def test_too_little_to_go_on_gives_no_theme(texts):
    assert (
        learn_themes(
            pl.DataFrame({"text": texts}, {"text": pl.String}).with_columns(names=pl.lit(""))
        )
        == []
    )


@pytest.mark.parametrize(
    ("text", "theme"),
    [
        ("My LUGGAGE!", 1),
        ("#LostBags again", 1),
        ("delayed, and then delays", 2),
        ("a delay, and an hour on hold, for luggage", 2),
        ("a bag was lost, so hold on", 0),
        ("@luggage http://a.b/luggage", 0),
        ("我的行李丢了", 3),
        (None, 0),
    ],
)
def test_a_tweet_takes_the_theme_of_which_it_has_the_most_phrases(text, theme):
    finder = finder_of([*OWN, Theme("箱", ["行李"])])
    assert finder.find(pa.array([text], pa.string())).tolist() == [theme]


@pytest.mark.parametrize(
    "content",
    [
        "name,phrases\nbags,lost bag|luggage\nwaiting,on hold|delay\n",
        "\ufeffOur themes\r\n\r\nTheme;Keywords;Tweets\r\nbags;Lost bag, luggage;3\r\n;;\r\nwaiting;on hold, delay;4",
        "bags,lost bag,luggage\nwaiting,on hold,delay\n",
        "phrase\ttheme\nlost bag\tbags\non hold\twaiting\nluggage\tBags\ndelay\twaiting\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    (tmp_path / "themes.csv").write_text(content, "utf-8", newline="")
    assert read_themes(tmp_path / "themes.csv") == OWN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,phrases\n", "lists no theme"),
        ("name,phrases\n,bag\n", "has no name"),
        ("name,phrases\na,bag\nTotal,\n", "'Total' has no phrases"),
        ("a,bag\nb,BAG\n", "is under 'a' and 'b'"),
        ("a,@acme\n", "not accounts or links"),
        ("name,notes\na,bag\n", "name it phrases"),
        (f"a,{'x' * 200}\n", "over 100 characters"),
        ("".join(f"t{n},p{n}\n" for n in range(MOST_THEMES + 1)), "Give at most 200"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "themes.csv").write_text(content)
    with pytest.raises(MoodmapError, match=cause):
        read_themes(tmp_path / "themes.csv")


def test_the_same_tweets_give_the_same_themes_however_they_are_partitioned(annotated):
    table = pl.DataFrame({"text": texts_on(SUBJECTS), "name": "Acme", "emotion": "Neutral"})
    tweets = annotated(table.with_row_index("id").cast({"id": pl.String}))
    one, other = (analyse(tweets.repartition(parts)) for parts in (1, 5))
    assert one.themes.equals(other.themes)
    assert one.themes["tweets"].to_list() == [100] * 3
    assert set(one.tweet_themes.collect()) == set(other.tweet_themes.collect())


def test_copies_and_one_busy_account_tie_no_theme_to_an_entity(annotated):
    def rows(name, word, count, text="{word} {name} {n}", author="{name} {word} {n}"):
        return [
            (name, *(each.format(word=word, name=name, n=n) for each in (text, author)))
            for n in range(count)
        ]

    names = ("Plain", "Copied", "Spammed", "Blamed")
    posts = [row for name in names for row in rows(name, "luggage", 20) + rows(name, "delay", 180)]
    posts += rows("Copied", "luggage", 500, text="RT @a{n}: more luggage") + rows(
        "Blamed", "more luggage", 80
    )
    posts += rows("Spammed", "buy luggage", 500, author="bot")
    table = pl.DataFrame(posts, ["name", "text", "author"], orient="row").with_columns(
        emotion=pl.lit("UnhappyActive")
    )
    crossed = analyse(annotated(table), themes=dict(OWN)).entity_themes.filter(theme=1)
    assert crossed.filter(key="blamed").select("tweets", "share").row(0) == (100, 0.3571)
    assert crossed.filter("is_distinctive")["key"].to_list() == ["blamed"]


def test_a_runs_themes_can_be_edited_and_used_again(moodmap, tmp_path):
    texts = [f"It is about the {text}" for text in texts_on(SUBJECTS)] + ["今日は雨です"]
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "in.csv")
    moodmap("run", tmp_path / "in.csv", "--out", out := tmp_path / "out")

    def by_tweet():
        return pl.read_parquet(out / "tweet_themes/*.parquet").sort("id")

    learnt, file = by_tweet(), tmp_path / "mine.csv"
    assert learnt["id"].equals(pl.read_parquet(out / "tweets/*.parquet")["id"].sort())
    assert learnt["theme"].n_unique() == 4
    file.write_text((out / "themes.csv").read_text())
    moodmap("report", out, "--themes", file)
    assert by_tweet().equals(learnt)

    file.write_text("name,phrases\n=cases,suitcase\n")
    assert "=cases" in moodmap("report", out, "--themes", file)
    themes = pl.read_parquet(out / "themes/*.parquet")
    assert themes.select("theme", "name", "tweets").rows() == [
        (1, "=cases", by_tweet()["theme"].count())
    ]
    assert "'=cases" in (out / "themes.csv").read_text()
    moodmap("report", out, "--no-themes")
    assert not list(out.glob("*theme*"))


def test_a_summary_keeps_its_columns_when_a_long_task_merges_it():
    columns = ("subject", "emotion", "wording", "author", "theme")
    rows = pl.DataFrame({name: [1, 1] for name in columns})
    assert sampled_voices(np.ones((2, 2))).merge(rows).equals(rows.head(1))
