"""Compressed files, zip files and whole archives, and the limits on what they unpack to."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest
from xopen import zstd

from moodmap.errors import InputError
from moodmap.sources.formats import json_files, whole_files
from moodmap_udfs.ingest import MAX_LINE

FILES = {
    "a.csv": "id,text\n1,one\n",
    "b.jsonl": '{"id": 2, "text": "two"}\n',
    "more/c.json": '[{"id": 3, "text": "three"}]',
}
TWITTER = "Tue Mar 05 14:30:00 +0000 2024"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def with_long_window(content):
    """As Reddit's dumps are packed, with `zstd --long=31`."""
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(content) + packer.flush()


@pytest.fixture(params=["on a disk", "in a store"])
def anywhere(request, monkeypatch):
    """Spark hands over the files of a store, since workers cannot open them."""
    if request.param == "in a store":
        monkeypatch.setattr(whole_files, "_are_on_disk", lambda files: False)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, with_long_window])
def test_compression_is_told_from_the_content(read, pack):
    rows, _ = read(*(pack(text.encode()) for text in FILES.values()), suffix=".dat")
    assert [row.text for row in rows] == ["one", "two", "three"]


def test_a_file_that_was_unpacked_under_its_old_name_is_read(read):
    assert read(*FILES.values(), suffix=".gz")[1]["kept"] == 3


@pytest.mark.usefixtures("anywhere")
def test_a_zip_file_is_read_as_a_folder_is(read):
    extras = {"__MACOSX/._a.csv": "\0\5", "d.csv.gz": gzip.compress(b"id,text\n4,four\n5,\n")}
    rows, _ = read(zipped(FILES | extras), lzma.compress(b"id,text\n6,six\n"))
    assert [row.text for row in rows] == ["one", "two", "three", "four", "six"]
    assert read.ingested.rejected.first().source.endswith("/d.csv.gz")


@pytest.mark.usefixtures("anywhere")
def test_a_zipped_twitter_archive_gives_its_long_posts_whole(read):
    long = "The ferry left early, and nobody at the desk could say why. " * 6 + "Never again."

    def script(name, records):
        return f"window.YTD.{name}.part0 = {json.dumps(records, indent=2)}"

    texts = [f"{long[:270]}… https://t.co/a", f"@kim {long[:260]}… https://t.co/b", "short…"]
    tweets = [
        {"tweet": {"id_str": str(n), "full_text": text, "created_at": TWITTER}}
        for n, text in enumerate(texts)
    ]
    note = {"noteTweet": {"createdAt": "2024-03-05T14:30:00.000Z", "core": {"text": long}}}
    archive = {
        "Your archive.html": "<!doctype html>",
        "data/manifest.js": "window.__THAR_CONFIG = {}",
        "data/tweets.js": script("tweets", tweets),
        "data/note-tweet.js": script("note_tweet", [note]),
        "data/direct-messages.js": script("direct_messages", [{"text": "private"}]),
        "data/tweets_media/1.jpg": b"\xff\xd8\xff",
    }
    rows, _ = read(zipped(archive), suffix=".zip")
    assert [row.text for row in rows] == [long, f"@kim {long}", "short…"]


def test_a_file_that_is_cut_far_in_is_named(read):
    content = gzip.compress(b"id,text\n" + b"".join(b"%d,hello\n" % n for n in range(300_000)))
    with pytest.raises(InputError, match=r"tweets \[0\].*Check that it is whole"):
        read(content[:-1000])


def test_an_output_folder_inside_the_input_is_no_input(moodmap, tmp_path):
    (tmp_path / "a.csv").write_text(FILES["a.csv"])
    moodmap("ingest", tmp_path, "--out", tmp_path / "out")
    (tmp_path / "b.jsonl").write_text(FILES["b.jsonl"])
    moodmap("ingest", tmp_path, "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/run.json").read_text())["rows"]["read"] == 2


def test_one_large_object_may_hold_all_the_posts(read, monkeypatch):
    posts = [{"id": n, "text": "a", "padding": "b" * 100_000} for n in range(MAX_LINE // 90_000)]
    assert read(json.dumps({"count": 1, "posts": posts}))[1]["kept"] == len(posts)
    monkeypatch.setattr(json_files, "MAX_DOCUMENT", MAX_LINE)
    with pytest.raises(InputError, match="Write the posts one a line"):
        read()


@pytest.mark.parametrize("start", [b"", b"id,text\n1,", b'{"text": "'])
def test_an_endless_line_is_refused(read, start):
    with pytest.raises(InputError, match="over 20,000,000 characters"):
        read(gzip.compress(start + b"a" * 2 * MAX_LINE, 1))


def test_an_endless_line_far_into_a_file_is_never_held(read, monkeypatch):
    good = b"".join(b'{"id": %d, "text": "hello"}\n' % n for n in range(20_000))
    content = good + b'{"text": "' + b"a" * 2 * MAX_LINE + b'"}\n{"text": "last"}\n'
    counts = read(gzip.compress(content, 1))[1]
    assert counts == {"read": 20_002, "kept": 20_001, "dropped": {"too_long": 1}}
    monkeypatch.setattr(whole_files, "_PROBES_AT_A_PLACE", 100)
    with pytest.raises(InputError, match="has a line of over"):
        read(content)
