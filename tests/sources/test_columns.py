"""What the reader takes a table's columns and rows for."""

import json
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from moodmap.errors import InputError
from moodmap.sources.formats.sniffing import SAMPLE_BYTES

TWO = pd.DataFrame({"id": [11, 12], "text": ["tea at last", 'a "slow" bus, again']})


def lines(*documents):
    return "".join(f"{json.dumps(each)}\n" for each in documents)


@pytest.mark.parametrize("missing", ["NA", "NaN", "null", "None", "<NA>", r"\N", " #N/A "])
def test_a_missing_value_is_missing_in_every_column(read, missing):
    header = "text,id,created_at,lang,author,is_retweet,city\n"
    [row], counts = read(f"{header}hi{f',{missing}' * 6}\n{missing},2,,,,,\n", keep=("city",))
    assert (row[1:], row.id[:5]) == (("hi", None, None, None, False, None), "auto-")
    assert counts["dropped"] == {"empty": 1}


def test_pandas_not_a_number_is_missing_in_json(read):
    nan = float("nan")
    records = ({"id": 1, "text": "hi", "user": nan, "lang": nan}, {"id": 2, "text": nan})
    [row], counts = read(lines(*records))
    assert (row.author, row.lang, counts["dropped"]) == (None, None, {"empty": 1})


def test_spaces_and_a_decimal_point_make_no_other_id_or_author(read):
    [row], _ = read(
        "id,text,author,lang\n12.0,hi,kim ,en \n", "id,text,author,lang\n12,hi,kim,en\n"
    )
    assert (row.id, row.author, row.lang) == ("12", "kim", "en")


def test_words_that_look_like_missing_values_stay(read):
    rows, _ = read("id,text,author\n1,Nan,Na\n2,none,nil\n")
    assert [(row.text, row.author) for row in rows] == [("Nan", "Na"), ("none", "nil")]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_language_goes_by_any_of_its_names(moodmap, read_source, tmp_path, suffix):
    names = ["English", "eng", "EN_us", "en", "French", "fra"]
    posts = pl.DataFrame({"id": range(6), "text": "so proud of you", "language": names})
    getattr(posts, f"write_{suffix}")(tmp_path / "posts")
    assert [row.id for row in read_source(tmp_path / "posts", lang=("en",))[0]] == list("0123")
    moodmap("classify", tmp_path / "posts", "--out", tmp_path / "out")
    emotions = pl.read_parquet(tmp_path / "out/tweets").sort("id")["emotion"]
    assert emotions.is_not_null().to_list() == [True] * 4 + [False] * 2


def test_rows_that_differ_in_author_or_time_are_no_duplicates(read):
    same = "1.5E+18,well done,kim,2024-03-05T10:00:00Z\n"
    others = same.replace("kim", "lee") + same.replace("10:00", "11:00")
    lacking = "7,hello,kim,2024-03-05T10:00:00Z\n7,hello,,\n"
    rows, counts = read("id,text,author,date\n" + same * 2 + others + lacking)
    assert counts == {"read": 6, "kept": 4, "dropped": {"duplicate": 2}}
    assert rows[-1].author == "kim"


@pytest.mark.parametrize("separator", ["\t", ","])
def test_quotes_in_two_posts_do_not_join_their_rows(read, separator):
    texts = ['"Never again', "so tired", 'the shelf is 12"', "good night"]
    content = "".join(f"{n}{separator}{text}\n" for n, text in enumerate(texts))
    assert [row.text for row in read(f"id{separator}text\n{content}")[0]] == texts


@pytest.mark.parametrize(
    "content",
    [
        TWO.to_csv(),
        *(TWO.to_json(orient=each) for each in ("columns", "index", "split", "table", "records")),
        '"","id","text"\n"1",11,"tea at last"\n"2",12,"a ""slow"" bus, again"\n',
        '"id"\t"text"\n"1"\t11\t"tea at last"\n"2"\t12\t"a \\"slow\\" bus, again"\n',
        '"id" "text"\n"1" 11 "tea at last"\n"2" 12 "a \\"slow\\" bus, again"\n',
        json.dumps({"message": "OK", "rows": TWO.to_dict("records")}),
    ],
    ids=[
        *("to_csv", "columns", "index", "split", "table", "records"),
        *("write.csv", "write.table", "spaces", "wrapped"),
    ],
)
def test_tables_as_programs_write_them(read, content):
    assert [row[:2] for row in read(content)[0]] == [(str(n), text) for n, text in TWO.values]


def test_a_line_in_braces_does_not_make_a_table_json(read):
    post = 'it printed\n{""ok"": false} again'
    assert [row.id for row in read(f'id,text\n1,"{post}"\n2,fine\n')[0]] == ["1", "2"]


def test_a_field_that_first_comes_late_is_read(read):
    early = ({"id": n, "text": "a" * 1000} for n in range(SAMPLE_BYTES // 1000 + 10))
    late = {"id": "z", "text": "b", "lang": "en", "username": "kim", "created_at": 1709649000}
    rows, _ = read(lines(*early, late | {"city": "Oslo"}), keep=("city",))
    assert tuple(rows[-1]) == ("z", "b", "2024-03-05 14:30:00", "en", "kim", False, "Oslo")
    assert read.ingested.read_as.columns["author"] == "a field that comes later"
    with pytest.raises(InputError, match="no column 'citty'"):
        read(keep=("citty",))


@pytest.mark.parametrize(
    ("content", "taken"),
    [
        ("text,tweet_creation_date\nhi,2024-03-05 14:30\n", "tweet_creation_date"),
        ("text,date,time_parsed\nhi,2024-03-05,2024-03-05 14:30\n", "time_parsed"),
        ("text,created,time\nhi,yes,2024-03-05 14:30\n", "time"),
        ("text,time,date\nhi,14:30,2024-03-05\n", "date + time"),
        ("微博正文,发布时间\nhi,2024-03-05 14:30\n", "发布时间"),
        (
            "conversation_id,created_at,date,time,timezone,tweet\n"
            "1,2024-03-05 20:00:00 India Standard Time,2024-03-05,20:00:00,+0530,hi\n",
            "date + time + timezone",
        ),
    ],
)
def test_the_time_is_guessed_from_names_and_values(read, content, taken):
    [row], _ = read(content)
    assert (row.text, row.created_at) == ("hi", "2024-03-05 14:30:00")
    assert read.ingested.read_as.columns["time"] == taken


def test_what_only_sounds_like_a_part_is_shown_as_not_found(read):
    [row], _ = read("tweet,content,name,user_created_at\n170001,hello there,kim,2011-01-01\n")
    assert row.text == "hello there"
    nothing = dict.fromkeys(["id", "time", "author", "language"])
    assert read.ingested.read_as.columns == nothing | {"text": "content"}


def test_a_user_that_pandas_wrote_whole_gives_its_name(read):
    users = [{"id": 7, "screen_name": "kim", "followers_count": count} for count in (3, 4)]
    assert [row.author for row in read(TWO.assign(user=users).to_csv())[0]] == ["kim", "kim"]


def test_a_weibo_post_that_is_no_original_is_a_repost(read):
    rows, _ = read("id,正文,是否原创\n1\t,下雨了,True\n2\t,太好了,False\n")
    assert [(row.id, row.is_retweet) for row in rows] == [("1", False), ("2", True)]


def test_a_table_of_reddit_submissions_keeps_their_titles(read):
    rows, _ = read("id,title,num_comments,body\na,Late again,3,\nb,Lovely view,5,From the hill\n")
    assert [row.text for row in rows] == ["Late again", "Lovely view\nFrom the hill"]


def test_tags_and_weibo_crawlers_name_authors_and_reposts(read):
    tags = "id_str,from_user,text,tweet_type\n1,kim,hi,retweet\n2,lee,hi,reply\n"
    weibo = "id,用户昵称,微博正文,retweet_id\n3,小林,下雨了,\n4,小王,太好了,3\n"
    assert [row[-2:] for row in read(tags, weibo)[0]] == [
        *(("kim", True), ("lee", False), ("小林", False), ("小王", True))
    ]


@pytest.mark.parametrize(
    ("dates", "days"),
    [
        (["24-03-05", "24-03-19", "24-04-02"], ["2024-03-05", "2024-03-19", "2024-04-02"]),
        (["05-03-24", "19-03-24", "02-04-24"], ["2024-03-05", "2024-03-19", "2024-04-02"]),
        (["3/5/24", "3/19/24"], ["2024-03-05", "2024-03-19"]),
    ],
)
def test_a_year_of_two_digits_is_found_from_all_the_dates(read, dates, days):
    rows, _ = read("id,text,date\n" + "".join(f"{n},hi,{day}\n" for n, day in enumerate(dates)))
    assert [row.created_at[:10] for row in rows] == days


def test_a_lone_date_of_three_short_numbers_asks(read):
    with pytest.raises(InputError, match="--date-order dmy or --date-order ymd"):
        read("text,date\nhi,21-03-22\n")
    assert read(date_order="ymd")[0][0].created_at == "2021-03-22 00:00:00"


@pytest.mark.parametrize(
    ("written", "timezone"),
    [
        ("22:30 CST", "Asia/Shanghai"),
        ("08:30 CST", "America/Chicago"),
        ("20:00 IST", "Asia/Kolkata"),
    ],
)
def test_a_zone_that_places_share_comes_from_the_flag(read, written, timezone):
    with pytest.raises(InputError, match="--timezone"):
        read(f"text,date\nhi,2024-03-05 {written}\n")
    assert read(timezone=timezone)[0][0].created_at == "2024-03-05 14:30:00"


def test_years_that_stand_for_no_time_keep_their_rows(moodmap, tmp_path):
    times = [datetime(year, 12, 30, tzinfo=UTC) for year in (1, 1899, 2024, 9999)]
    posts = pl.DataFrame({"id": range(4), "text": "so #proud", "created_at": times})
    posts.write_parquet(tmp_path / "in.parquet")
    moodmap("run", tmp_path / "in.parquet", "--out", tmp_path / "out")
    stored = pl.read_parquet(tmp_path / "out/tweets").sort("id")["created_at"]
    assert stored.dt.year().to_list() == [None, None, 2024, None]


def test_a_terminal_code_in_a_value_is_shown_as_text(moodmap, tmp_path):
    rows = (f"{n} so #proud,acme\x1b[2J\n{n} so #furious,other\n" for n in range(200))
    (tmp_path / "in.csv").write_text("text,brand\n" + "".join(rows))
    printed = moodmap("run", tmp_path / "in.csv", "--group-by", "brand", "--out", tmp_path / "out")
    assert "\x1b" not in printed
    assert r"acme\x1b[2J" in printed
