"""Texts that were escaped or damaged before they reached us."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap_udfs.ingest.repairs import REPAIRS, find_damage, repair_text

POSTS = ["I don’t like the rain 😡\nIt’s cold", "RT @kim: Genève was lovely 😍\nBack soon"]
DAMAGES = {
    "bytes_literals": lambda text: str(text.encode()),
    "r_escapes": lambda text: "".join(
        each if each.isascii() else f"<U+{ord(each):0{4 if ord(each) < 0x10000 else 8}X}>"
        for each in text
    ),
    "backslash_escapes": lambda text: json.dumps(text)[1:-1].replace("\\n", "\n"),
    "line_breaks": lambda text: text.replace("\n", "\\n"),
    "markup": lambda text: "<p>" + text.replace("\n", "<br>").replace("’", "&#8217;") + "</p>",
    "mojibake": lambda text: text.encode().decode("latin-1"),
}
ABOUT_CODE = [
    r"Forgot the \n in my printf again",
    "b'x' is bytes in Python",
    "Why will this <div> not centre",
    "I <3 you, and a < b > c",
    r"JSON writes é as \u00e9",
]
CLEAN = [f"Morning walk number {n} by the café" for n in range(20)]


def table(texts, start=0):
    return pl.DataFrame({"id": range(start + 100, start + 100 + len(texts)), "text": texts})


def mended(texts):
    kinds = find_damage(texts)
    return [repair_text(text, kinds)[0] for text in texts]


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
@pytest.mark.parametrize("kind", REPAIRS)
def test_each_damage_is_undone_and_counted(read_source, tmp_path, kind, suffix):
    getattr(table([*map(DAMAGES[kind], POSTS), "fine"]), f"write_{suffix}")(tmp_path / "posts")
    rows, _ = read_source(tmp_path)
    assert [row.text for row in rows] == [*POSTS, "fine"]
    assert [row.is_retweet for row in rows] == [False, True, False]
    assert read_source.ingested.repaired == {kind: 2}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("so cross <ed><a0><bd><ed><b8><a1>", "so cross 😡"),
        ("so cross <f0><U+009F><U+0098><U+00A1>", "so cross 😡"),
        ("so cross <U+D83D><U+DE21> at the caf<e9>", "so cross 😡 at the café"),
        ("<U+0916><U+0941><U+0936>", "खुश"),
        ('b"it\'s cut \\xf0\\x9f\\x98\\xa1"', "it's cut 😡"),
        ("it\\xe2\\x80\\x99s late", "it’s late"),
        ("I donâ€™t mind ðŸ˜¡", "I don’t mind 😡"),
        ("I don‚Äôt mind", "I don’t mind"),
        ("I donÃ¢â‚¬â„¢t mind", "I don’t mind"),
        ("<e>Lee</e> was <a>great</a>, I <3 it & a<b", "Lee was great, I <3 it & a<b"),
        ('<a href="https://example.com">#<span>calm</span></a> &quot;now&quot;', '#calm "now"'),
        ("b'I don\\xc3\\xa2\\xe2\\x82\\xac\\xe2\\x84\\xa2t mind'", "I don’t mind"),
    ],
)
def test_spellings_of_damage(written, meant):
    assert mended([written] * 2) == [meant] * 2


@pytest.mark.parametrize("post", ABOUT_CODE)
def test_a_post_about_code_stays_as_written(post):
    assert find_damage([*CLEAN, post]) == ()


def test_each_file_is_judged_by_itself(read):
    escaped = table(list(map(DAMAGES["line_breaks"], POSTS))).write_csv()
    rows, _ = read(escaped, table([*ABOUT_CODE, *CLEAN], start=2).write_csv())
    assert [row.text for row in rows] == [*POSTS, *ABOUT_CODE, *CLEAN]


@pytest.mark.parametrize("kind", ["bytes_literals", "r_escapes", "backslash_escapes"])
@given(st.text(st.characters(codec="utf-8", exclude_characters='\\<"', min_codepoint=32)))
def test_an_escaped_text_comes_back(kind, text):
    assert repair_text(DAMAGES[kind](text), [kind])[0] == text


@given(st.lists(st.sampled_from([*"b'\"\\<>&;xuUn+é😡Ã", "ed", "d83d", "<U+", "<p>", "</p>"])))
def test_any_text_can_be_repaired_and_stored(parts):
    text = "".join(parts)
    repaired, kinds = repair_text(text, REPAIRS)
    assert repaired.encode().decode() == repaired
    assert bool(kinds) == (repaired != text)


def test_a_run_says_what_it_took_and_repaired(moodmap, tmp_path):
    posts = table([*map(DAMAGES["bytes_literals"], POSTS), "très bien, déjà l’été"])
    content = "Exported in May\n" + posts.rename({"text": "Tweet"}).write_csv()
    (tmp_path / "in.csv").write_text(content, encoding="utf-16")
    for _ in ("first", "skipped"):
        printed = moodmap("ingest", tmp_path / "in.csv", "--out", tmp_path / "out")
        assert printed.splitlines()[:2] == [
            "Took the text from 'Tweet', id from 'id'. Not found: time, author, language. "
            "Encoding: UTF-16. Passed over: the title 'Exported in May'.",
            "Repaired bytes literals in 2 rows.",
        ]
    run = json.loads((tmp_path / "out/run.json").read_text())
    assert (run["repaired"], run["read_as"]["columns"]["text"]) == ({"bytes_literals": 2}, "Tweet")
