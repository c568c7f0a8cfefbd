import gzip
import json
from datetime import UTC, datetime

import polars as pl
import pyarrow as pa
import pytest

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.formats.sniffing import SAMPLE_BYTES
from moodmap.sources.reader import ingest
from moodmap.spark.session import changed_settings
from moodmap_udfs.ingest import MAX_LINE, MAX_TEXT_BYTES

CLEAN = 'id,created_at,text\n1,2024-03-25 14:30:00,"tea, ""finally""\n#calm"\n2,2024-03-05 09:00:00,café \\o/\n'
TWEETS = [
    ("1", 'tea, "finally"\n#calm', "2024-03-25 14:30:00"),
    ("2", "café \\o/", "2024-03-05 09:00:00"),
]


def lines(*documents):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in documents)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        "Tweets,March 2024,final\n" + CLEAN,
        "sep=,\n" + CLEAN.replace("\n2", "\n\ufeffid,created_at,text\n2"),
        'id|Date|Time|OriginalTweet\n1|2024-03-25|14:30|"tea, ""finally""\n#calm"\n2|2024-03-05|9:00 AM|café \\o/',
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace('""\r\n', '""\n'),
        CLEAN.replace("\n", "\r\n", 1).replace(",2024", ", 2024").replace(',"tea', ', "tea'),
        "Tweet\nExported in March,,\n\n" + CLEAN.replace("\n2", "\n,,\n\n2"),
        'Tweet ID;Date;Tweet Text\n1;25.03.2024 14:30;"tea, ""finally""\n#calm"\n2;05.03.2024 09:00;café \\o/',
        'TEXT\tID\ttimestamp\t\n"tea, ""finally""\n#calm"\t1\t3/25/24 2:30 PM\t\ncafé \\o/\t2\t3/5/24 9:00 AM\t',
        "\ufeff" + lines(*({"ID": int(n), "Text": t, "Created_At": at} for n, t, at in TWEETS), ""),
    ],
    ids=[
        "clean",
        "old Mac",
        "wide title",
        "joined",
        "bars",
        "windows",
        "mixed line ends",
        "titles",
        "semicolons",
        "tabs",
        "json",
    ],
)
def test_a_file_as_people_save_it(read, content):
    rows, counts = read(content)
    assert [row[:3] for row in rows] == TWEETS
    assert counts == {"read": 2, "kept": 2, "dropped": {}}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("windows-1252", "it’s café time"),
        ("utf-16", "café 🙌"),
        ("utf-16-be", "café 🙌"),
        ("gb18030", "今天武汉下雨了，心情不好"),
    ],
)
def test_an_encoding_is_told_from_the_content(read, encoding, text):
    record = json.dumps({"id": 2, "text": text}, ensure_ascii=False)
    files = (f"id\ttext\r\n1\t{text}\r\n", f"{record}\n", f"[{record.replace('2', '3', 1)}]")
    rows, _ = read(*(content.encode(encoding) for content in files))
    assert [row.text for row in rows] == [text] * 3


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Поезд опять опоздал на час", "Какое прекрасное утро в городе"]),
        ("euc-kr", ["기차가 또 한 시간 늦었다", "오늘 아침은 정말 기분이 좋다"]),
        ("big5", ["火車又誤點了一個小時", "今天早上的天氣真是太好了"]),
        ("shift_jis", ["電車がまた一時間遅れました", "今朝はとても気持ちがいいです"]),
        ("mac-roman", ["Le café de la gare était fermé", "Quelle journée très agréable à Genève"]),
    ],
)
def test_other_encodings_are_read_and_named(read, encoding, texts):
    rows, _ = read(f"id,text\n1,{texts[0]}\n2,{texts[1]}\n".encode(encoding))
    assert [row.text for row in rows] == texts
    [named] = read.ingested.read_as.encodings
    assert texts[0].encode(encoding).decode(named) == texts[0]


@pytest.mark.parametrize("rows", [3, 3000])
def test_one_bad_byte_leaves_the_good_rows_exact(read, rows):
    good = "".join(f"{n},Zürich’s lake 🙌\n" for n in range(1, rows)).encode()
    (first, *others), _ = read(b"id,text\n0,d\xe9j\xe0 vu\n" + good)
    assert (first.text, {row.text for row in others}) == ("déjà vu", {"Zürich’s lake 🙌"})
    assert (read.ingested.read_as.encodings, read.ingested.repaired) == ([], {"stray_bytes": 1})


def test_an_accent_far_into_a_file_still_tells_its_encoding(read):
    rows, _ = read(
        ("text\n" + f"{'plain ' * 20}\n" * (SAMPLE_BYTES // 100) + "Zürich\n").encode("cp1252")
    )
    assert "Zürich" in {row.text for row in rows}


def test_a_row_in_another_encoding_is_set_aside(read):
    table = b"id,text\n1,fine\n2,caf\xe9 time\n3,good\n"
    records = b'{"id":4,"text":"caf\xe9 time"}\n' + '{"id":5,"text":"\ufffd"}\n'.encode()
    rows, counts = read(table, records, encoding="utf-8")
    assert ([row.id for row in rows], counts["dropped"]) == (["1", "3", "5"], {"wrong_encoding": 2})


@pytest.mark.parametrize(
    ("codec", "suffix"), [("gzip", ".gz"), ("zstd", ".zst"), ("zstd", ".zstd")]
)
def test_compressed_files(read, codec, suffix):
    files = ("id,text\n1,a\n", lines({"id": 2, "text": "a"}), '[{"id": 3, "text": "a"}]')
    packed = [pa.compress(content.encode(), codec, asbytes=True) for content in files]
    assert [row.id for row in read(*packed, suffix=suffix)[0]] == ["1", "2", "3"]


def test_a_file_larger_than_a_task_is_read_whole(spark, read, monkeypatch):
    monkeypatch.setattr("moodmap.sources.formats.whole_files._TASK_BYTES", 100)
    table = "id,text\n" + "".join(f'{n},"a\nb"\n' for n in range(3000))
    array = json.dumps([{"id": n, "text": "a\nb"} for n in range(3000, 6000)])
    before = spark.conf.get("spark.sql.files.maxPartitionBytes")
    assert read(table, array)[1] == {"read": 6000, "kept": 6000, "dropped": {}}
    assert spark.conf.get("spark.sql.files.maxPartitionBytes") == before


def test_many_small_files_through_a_glob(read_source, tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.csv").write_text(f"id,text\n{number},hello\n")
        (tmp_path / f"{number}.json").write_text(json.dumps({"text": "hi"}, indent=1))
    (tmp_path / "README").write_text("These are my tweets.")
    assert read_source(tmp_path / "*.{csv,json}")[1]["kept"] == 600
    with pytest.raises(InputError, match="README is plain text among"):
        read_source(tmp_path)


def test_sentiment140_has_no_header(read):
    [row], _ = read(
        '"4","3","Mon May 11 03:17:40 PDT 2009","NO_QUERY","ana","text"\n', keep=("polarity",)
    )
    assert tuple(row) == ("3", "text", "2009-05-11 10:17:40", None, "ana", False, "4")


@pytest.mark.parametrize(
    "posts",
    [
        ["hello, world", "bye, now"],
        ["my first tweet", "text", '"so" good', "a,b;c"],
        ["{hugs} to you", "[sighs] again"],
    ],
)
def test_plain_text_has_a_post_a_line(read, posts):
    rows, _ = read("\r\n\r\n".join(posts), suffix=".txt")
    assert sorted(row.text for row in rows) == sorted(posts)


def test_plain_text_that_looks_like_a_table_needs_the_flag(read):
    with pytest.raises(InputError, match="--plain-text"):
        read("a,b\nc,d\n")
    assert len(read(plain_text=True)[0]) == 2


def test_an_output_folder_can_be_read_again(moodmap, read_source, tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN + "3,,\n")
    moodmap("ingest", tmp_path / "in.csv", "--out", tmp_path / "out")
    assert [row[:3] for row in read_source(tmp_path / "out")[0]] == TWEETS


def test_a_line_past_the_limit_is_refused_or_set_aside(read):
    long = json.dumps({"text": "a", "padding": "b" * MAX_LINE})
    with pytest.raises(InputError, match="object of over 20,000,000"):
        read(lines(long))
    good = ({"id": n, "text": "a" * 25_000} for n in range(20))
    assert read(lines(*good, long))[1]["dropped"] == {"too_long": 1}


def test_objects_that_share_a_line_are_never_dropped_in_silence(read):
    joined = '{"id":"a","text":"a"}{"id":"b","text":"b"}'
    assert read(lines(joined))[1]["kept"] == 2
    filler = ({"id": n, "text": "a" * 25_000} for n in range(20))
    assert read(lines(*filler, joined))[1]["dropped"] == {"malformed": 1}


def test_times_are_the_same_in_any_session_zone(spark, read):
    spellings = [
        "Tue Mar 05 14:30:00 +0000 2024",
        "2024-03-05T14:30:00",
        "2024-03-05 06:30:00-0800",
        "5 March 2024 14:30",
    ]
    with changed_settings(spark, {"spark.sql.session.timeZone": "Asia/Tokyo"}):
        rows, _ = read("text,date\n" + "".join(f"a,{time}\n" for time in spellings))
    assert [row.created_at for row in rows] == ["2024-03-05 23:30:00"] * 4


def test_times_can_be_left_unread(read):
    with pytest.raises(InputError, match="--time-column"):
        read("text,time\nhello,morning\n")
    assert read(time_column="none")[1]["kept"] == 1


def test_an_ambiguous_date_names_the_flag(read):
    with pytest.raises(InputError, match=r"03/04/2024.*--date-order"):
        read("text,date\nhello,03/04/2024")
    assert read(date_order="dmy")[0][0].created_at == "2024-04-03 00:00:00"


def test_files_with_their_columns_in_different_orders(read):
    rows, _ = read("id,text\n1,one", "text,lang,id\ntwo,en,2", lines({"id": 3, "text": "three"}))
    assert [(row.id, row.text, row.lang) for row in rows] == [
        ("1", "one", None),
        ("2", "two", "en"),
        ("3", "three", None),
    ]


def test_every_dropped_row_has_a_reason(read):
    good = [{"id": n, "text": "new job #excited"} for n in (1, 1, 2, 3)]
    empty = [{"id": 4, "text": text} for text in (None, "", " \n ")]
    long, late = {"text": "a" * (MAX_TEXT_BYTES + 1)}, {"text": "hi", "created_at": "soon"}
    _, counts = read(lines(*good, '{"id":"2","text":"cut of', *empty, late, long))
    dropped = {"duplicate": 1, "empty": 3, "malformed": 1, "too_long": 1, "unreadable_time": 1}
    assert counts == {"read": 10, "kept": 3, "dropped": dropped}
    [malformed] = read.ingested.rejected.where("reason = 'malformed'").collect()
    assert malformed.row == '{"id":"2","text":"cut of'
    assert "tweets" in malformed.source


@pytest.mark.parametrize("row", ["2,one,two", '2,"open', '2,"she said "hi" to me"', "Total"])
def test_a_broken_csv_row_costs_no_other(read, row):
    rows, counts = read(f'id,text\n1,fine\n{row}\n3,also fine,\n4,"and, this"\n')
    assert ([row.id for row in rows], counts["dropped"]) == (["1", "3", "4"], {"malformed": 1})
    assert read.ingested.rejected.first().row == row


@pytest.mark.parametrize(
    "content",
    ['id,text\n1,"\\"so\\" good, \\\\o/"\n2,b\n', 'id\ttext\n1\t"so" good, \\o/\n2\tb\n'],
    ids=["as Spark writes", "unquoted"],
)
def test_other_ways_with_quotes(read, content):
    assert [row.text for row in read(content)[0]] == ['"so" good, \\o/', "b"]


def test_long_ids_stay_exact_and_rounded_ones_are_kept_and_reported(read):
    rows, _ = read("id,text\n1500000000000000001,a\n1500000000000000002,a\n1.5E+18,b\n1.5E+18,c\n")
    assert [row.id for row in rows] == [
        "1.5E+18",
        "1.5E+18",
        "1500000000000000001",
        "1500000000000000002",
    ]
    assert read.ingested.sharing_an_id == 2


def test_two_files_numbered_from_one(read):
    files = ["id,text\n" + "".join(f"{n},{word} {n}\n" for n in range(100)) for word in "ab"]
    assert read(*files)[1]["kept"] == 200


def test_a_truncated_copy_loses_to_the_full_one(read):
    rows, _ = read(
        "id,text\n1,third delay on… https://t.co/a\n1,third delay on this line\n2,wait...\n"
    )
    assert [row.text for row in rows] == ["third delay on this line", "wait..."]


def test_equal_posts_without_ids_are_both_kept_under_lasting_ids(read):
    rows, _ = read("text\nhello, you\nhello, you\nbye\n")
    assert sorted(row.text for row in rows) == ["bye", "hello, you", "hello, you"]
    assert len({row.id for row in rows}) == 3
    assert read("text\nbye\nhello, you\nhello, you\n")[0] == rows


def test_api_tweets_and_retweets_carry_the_full_text(read):
    full = "third delay on this line #furious"
    tweet = {"id": 1, "text": "third delay on…", "extended_tweet": {"full_text": full}}
    retweet = {
        "id": 2,
        "text": "RT @a: third…",
        "retweeted_status": tweet,
        "user": {"screen_name": "b"},
    }
    rows, _ = read(lines(tweet, retweet))
    assert [(row.text, row.is_retweet, row.author) for row in rows] == [
        (full, False, None),
        (full, True, "b"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,words\n1,hello", "no text column; found 'id', 'words'.*--text-column"),
        ("tweet,content\na,b", "could have its text in 'tweet', 'content'"),
        ("text,Text\na,b", "two columns named"),
        (lines({"items": [{"words": "a"}]}), "no text column"),
        (lines({"delete": {"status": {"id": 1}}}), "dropped as not_a_post"),
        ("{'text': 'a'}\n", "no whole object"),
        ("<!DOCTYPE html><p>Too many requests", "is not Parquet, JSON"),
        (bytes(range(256)), "is not Parquet, JSON"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "Check that it is whole"),
        ("id,text\n1,0.53\n2,0.71\n", "no text column, since 'text' holds numbers"),
        ("7,what a lovely post\n8,text\n9,so tired\n", "could be a post"),
        ("7,what a lovely day\n8,so tired\n", "needs a header"),
        ("text,post_date,publish_date\nhi,2024-03-05,2024-03-06\n", "--time-column"),
        (lines({"new": [{"text": "a"}], "old": [{"text": "b"}]}), "'new.text' or 'old.text'"),
        ("", "is empty"),
        ("id,text\n", "no rows"),
        ("id,text\n1,\n", "dropped as empty"),
        (lines({"text": "a"}, "{oops", "{oops"), "2 of 3 rows are dropped as malformed"),
    ],
)
def test_unusable_input_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_path_is_named(spark, tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv does not exist"):
        ingest(spark, str(tmp_path / "nothing.csv"), ReadOptions())


def test_partitioned_parquet_with_named_and_kept_columns(read, tmp_path):
    (tmp_path / "brand=acme").mkdir()
    when = pl.Series([datetime(2024, 3, 5, 9, tzinfo=UTC)]).dt.cast_time_unit("ns")
    table = pl.DataFrame({"n": [1500000000000000001], "said": "hi", "at": when, "a.b": 7})
    table.write_parquet(tmp_path / "brand=acme" / "part.parquet")
    [row], _ = read(text_column="said", id_column="n", time_column="at", keep=("brand", "a.b"))
    assert tuple(row) == (
        "1500000000000000001",
        "hi",
        "2024-03-05 09:00:00",
        None,
        None,
        False,
        "acme",
        7,
    )


def test_one_gzip_file_is_shared_between_cores(read):
    read(gzip.compress(lines(*({"id": n, "text": "a"} for n in range(50))).encode()), suffix=".gz")
    assert all(read.ingested.tweets.rdd.glom().map(len).collect())
    assert read.ingested.tweets.rdd.getNumPartitions() == 2
