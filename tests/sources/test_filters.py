import json
import re
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.parquet_files import read_parquet
from moodmap.sources.listing import list_files

TWITTER = "%a %b %d %H:%M:%S %z %Y"
START = datetime(2024, 3, 1, tzinfo=UTC)
DAY = {"since": "2024-03-05", "until": "2024-03-06"}
HOURS = range(24 * 45)


def tweets(clock=None):
    """One an hour for 45 days, each with the id that Twitter would give it."""
    times = [START + timedelta(hours=hour) for hour in HOURS]
    return [
        {
            "id": int(time.timestamp() * 1000 - 1288834974657) << 22,
            "text": f"hour {hour}",
            "created_at": time.strftime(clock) if clock else time,
            "lang": ["en", "EN-gb", "pt", "enm"][hour % 4],
            "retweeted_status": {"lang": "en"} if hour % 3 == 0 else None,
        }
        for hour, time in enumerate(times)
    ]


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def hours(result):
    rows, counts = result
    assert counts == {"read": len(rows), "kept": len(rows), "dropped": {}}
    return sorted(int(row.text.removeprefix("hour ")) for row in rows)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (DAY, range(96, 120)),
        (DAY | {"timezone": "Asia/Tokyo"}, range(87, 111)),
        ({"until": "2024-03-01T03:00+01:00"}, [0, 1]),
        ({"lang": ("en",)}, [hour for hour in HOURS if hour % 4 < 2]),
        ({"no_retweets": True}, [hour for hour in HOURS if hour % 3]),
    ],
)
def test_rows_outside_a_filter_are_neither_read_nor_rejected(read, options, expected):
    notice = {"limit": {"track": 1}}
    assert hours(read(lines([*tweets(TWITTER), notice]), **options)) == list(expected)


@pytest.mark.parametrize(
    ("clock", "field"),
    [(None, "created_at"), ("%Y-%m-%dT%H:%M:%SZ", "created_at"), (TWITTER, "id")],
)
def test_filters_are_pushed_down_to_mongodb(read_source, database, clock, field):
    address, twitter = database
    twitter.tweets.insert_many(tweets(clock))
    twitter.tweets.insert_one(
        {"id": "odd", "text": "hour 1000", "created_at": "5 March 2024", "lang": "en"}
    )
    twitter.tweets.create_index(field)
    twitter.command("profile", 2)
    result = read_source(f"{address}.tweets", **DAY, lang=("en",), no_retweets=True)
    twitter.command("profile", 0)
    assert hours(result) == [*(hour for hour in range(96, 120) if hour % 4 < 2 and hour % 3), 1000]
    reads = list(twitter.system.profile.find({"command.pipeline.$project": {"$exists": True}}))
    assert reads
    assert max(each["docsExamined"] for each in reads) < len(HOURS) / 10


@pytest.mark.parametrize(
    ("clock", "id_type", "field"),
    [(None, pl.Int64, "created_at"), (TWITTER, pl.Int64, "id"), (TWITTER, pl.String, "id")],
)
def test_filters_are_pushed_down_to_parquet(
    spark, read_source, capsys, tmp_path, clock, id_type, field
):
    table = pl.DataFrame(tweets(clock)).cast({"id": id_type})
    table.write_parquet(tmp_path / "a.parquet", row_group_size=48)
    options = DAY | {"lang": ("pt",)}
    assert hours(read_source(tmp_path, **options)) == list(range(98, 120, 4))
    rows = read_parquet(
        spark, str(tmp_path), list_files(spark, str(tmp_path)).files, ReadOptions(**options)
    )
    rows.frame.explain("formatted")
    [pushed] = re.findall("PushedFilters: .*", capsys.readouterr().out)
    assert f"GreaterThanOrEqual({field}," in pushed
    assert "GreaterThanOrEqual(lang,pt)" in pushed


def test_ids_that_do_not_tell_the_time_are_not_trusted(read_source, database):
    address, twitter = database
    twitter.tweets.insert_many(each | {"id": each["id"] // 2} for each in tweets(TWITTER))
    assert hours(read_source(f"{address}.tweets", **DAY)) == list(range(96, 120))


def test_a_sample_depends_on_the_seed_alone(read):
    records = tweets(TWITTER)
    sample = hours(read(lines(records), sample=0.25))
    assert 220 < len(sample) < 320
    assert hours(read(lines(records[:99]), lines(records[:98:-1]), sample=0.25)) == sample
    assert hours(read(sample=0.25, sample_seed=1)) != sample


def test_a_narrow_filter_does_not_make_a_file_mostly_malformed(read):
    _, counts = read(lines(tweets(TWITTER)) + '{"cut\n' * 3, until="2024-03-01T01:00")
    assert counts == {"read": 4, "kept": 1, "dropped": {"malformed": 3}}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text\nhello\n", DAY, "need times"),
        ('{"text": "hello"}\n', DAY, "need times"),
        ("text\nhello\n", {"lang": ("en",)}, "no `lang`"),
        ("text\nhello\n", {"since": "05/03/2024"}, "Write 2024-03-05"),
        ("text\nhello\n", {"since": "2024-03-05", "until": "2024-03-05"}, "the next day"),
        ("text\nhello\n", {"timezone": "Mars"}, "no time zone"),
        ("text\nhello\n", {"sample": 10}, "fraction"),
    ],
)
def test_a_filter_that_cannot_work_is_an_error(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_range_without_tweets_says_so(read):
    with pytest.raises(InputError, match="passes --since 2030-01-01"):
        read(lines(tweets(TWITTER)), since="2030-01-01")
