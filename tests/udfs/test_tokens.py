import pyarrow as pa
import pytest
from emoji import EMOJI_DATA
from hypothesis import given
from hypothesis import strategies as st

from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.padded_ngrams import ngram_lists
from moodmap_udfs.text.tokens import split, tokenise

PIECES = [
    " ",
    "\n",
    "#",
    "@",
    "&amp;",
    "&#0;",
    "http://",
    "a.b/",
    "'",
    ":)",
    "❤️",
    "🏽",
    "\u200d",
    "é",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=12).map("".join)


def tokens_of(*texts):
    return tokenise(pa.array(texts, pa.string())).to_lists().to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @Some_one: Hi", "rt USERID : hi"),
        ("see https://t.co/Ab1, www.example.com or pic.example.com/x!", "see URL , URL or URL !"),
        ("write to me@example.com", "write to URL"),
        ("fish &amp; chips &amp;amp; peas &lt;3 R&reg", "fish & chips & peas <3 r & reg"),
        ("don’t pay 3.50 at 10:30", "don't pay 3.50 at 10:30"),
        ("yes!!!!! what?!?! hm..... ok…", "yes !! what ?! hm ... ok ..."),
        ("fine:-) :D :'( ^_^ re:Dublin", "fine :-) :d :'( ^_^ re : dublin"),
        ("#One#TWO ＃three end#four #", "#one #two #three end #four #"),
        ("done🙌🏽🇳🇿\U0001f469\u200d\U0001f680", "done 🙌 🇳🇿 \U0001f469\u200d\U0001f680"),
        ("soup\u2764 soup\u2764\ufe0f", "soup \u2764 soup \u2764"),
        ("𝐁𝐨𝐥𝐝 Zürich नमस्ते। 你好，世界", "bold zürich नमस्ते । 你好 , 世界"),
        ("a\u00a0b\u200bc", "a b c"),
        ("ru\xadined wee\u2060kend", "ruined weekend"),
        ("Ⓜⓘⓐⓜⓘ 🅸🆂 ᴛᴏᴏ ғᴀʀ", "miami is too far"),
        ("🅿️ қазақ ғылым", "🅿 қазақ ғылым"),
        ("@kit.bsky.social, @kit.example.org @kit@example.social", "USERID , USERID USERID"),
        ("@delta.thanks", "USERID . thanks"),
    ],
)
def test_tokens(text, expected):
    assert tokens_of(text) == [expected.split(" ")]


def test_texts_without_tokens_keep_their_rows():
    assert tokens_of(None, "", " \n", "a") == [[], [], [], ["a"]]


def test_every_standard_emoji_is_one_token():
    whole = [sequence for sequence, entry in EMOJI_DATA.items() if entry["status"] == 2]
    found = split(pa.array([f"{sequence} a" for sequence in whole])).to_lists().to_list()
    assert found == [[sequence, "a"] for sequence in whole]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😡", "anger"),
        ("😭", "sadness"),
        ("💔", "sadness"),
        ("😌", "calm"),
        ("❤️", "love"),
        ("👍🏿", "approval"),
        ("🇳🇿", "flag"),
        ("🚜", "other"),
        (":-)", "joy"),
        (":(", "sadness"),
        (":D", "laughter"),
        (":S", "weariness"),
        ("word", None),
        ("!", None),
        ("é", None),
    ],
)
def test_emoji_classes(text, expected):
    [[norm]] = tokens_of(text)
    assert symbol_class(norm) == expected


def test_ngrams_are_padded_at_the_start_of_each_tweet():
    tokens = tokenise(pa.array(["so good today", "", "yes"]))
    assert ngram_lists(tokens, 3).to_list() == [
        ["<s> <s> so", "<s> so good", "so good today"],
        [],
        ["<s> <s> yes"],
    ]


@given(st.lists(TEXTS, min_size=1, max_size=5))
def test_tokens_do_not_depend_on_the_batch(texts):
    assert tokens_of(*texts) == [tokens_of(text)[0] for text in texts]
