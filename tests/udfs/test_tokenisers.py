import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodmap import explain, load_model
from moodmap.entities.alias_files import read_aliases
from moodmap.ml.lexicons.expansion import new_words
from moodmap_udfs import tokenisers
from moodmap_udfs.annotate import entities_of
from moodmap_udfs.entities.engines import jieba, tags
from moodmap_udfs.features.lexicon_scores import polarities
from moodmap_udfs.plugins import kinds_in
from moodmap_udfs.text.tokens import normalise
from moodmap_udfs.tokenisers import Tokeniser, weibo

LEXICON = {"polar": {"干净": 1, "脏": -1, "good": 1, "let down": -1}, "degrees": {"很": 2}}
TEXTS = st.lists(
    st.none() | st.text(max_size=20) | st.text("北京好#@[]/【 \n:)a", max_size=20),
    min_size=1,
    max_size=4,
)


def tokens_of(name, *texts, **more):
    return normalise(Tokeniser(name, **more).split(pa.array(texts, pa.string())))


def found_by(engine, *texts, aliases=None):
    lists = entities_of(
        pa.array(texts, pa.string()), None, engine.load({}), read_aliases(aliases, None)
    )
    return [[(each["text"], each["type"]) for each in found] for found in lists.to_pylist()]


def test_chinese_is_cut_into_words_with_emoticons_and_nicknames_whole():
    [tokens] = tokens_of("chinese", "房间很干净[哈哈]WiFi不错！！！@小王同学 :)").to_lists()
    assert " ".join(tokens) == "房间 很 干净 [哈哈] wifi 不错 !! USERID :)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("真的吗？//【新款手机今天发布】http://t.cn/abc (分享自 @某报)", "真的吗？"),
        ("//【新款手机今天发布】", "//【新款手机今天发布】"),
        ("#新手机#很喜欢[酷] [位置]中山路", "很喜欢[酷]"),
        ("不能忍 @某某公司 @老张", "不能忍"),
        ("今天发布 http://t.cn/abc （来自于某客户端）", "今天发布"),
    ],
)
def test_weibo_cleaning(text, expected):
    assert weibo.cleaned(pl.Series([text])).item() == expected


def test_markup_goes_and_a_candidates_names_become_one_word():
    names = {"modi": ["Narendra Modi", "Mr. Prime Minister", "@narendramodi", "Modi"]}
    text = "<e>MODI</e> modified: #NarendraModi, @narendramodi, mr. prime minister"
    [tokens] = tokens_of("marked_up", text, candidates=names).to_lists()
    assert " ".join(tokens) == "modi modified : modi , modi , modi"


@pytest.mark.parametrize("name", kinds_in(tokenisers.__name__))
@given(texts=TEXTS)
def test_a_text_is_cut_alike_in_any_batch(name, texts):
    alone = [tokens_of(name, text).to_lists().to_list()[0] for text in texts]
    assert tokens_of(name, *texts).to_lists().to_list() == alone


@pytest.mark.parametrize("engine", [jieba, tags])
@given(texts=TEXTS)
def test_entities_are_alike_in_any_batch(engine, texts):
    assert found_by(engine, *texts) == [found_by(engine, text)[0] for text in texts]


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("房间很干净", (2, 0)),
        ("房间不是很干净", (0, 2)),
        ("不，干净", (1, 0)),
        ("很脏，但是不脏", (1, 2)),
        ("not good :)", (1, 1)),
        ("let down, let", (0, 1)),
        ("", (0, 0)),
    ],
)
def test_polarity_follows_negation_and_degree_within_a_clause(text, sums):
    positive, negative = polarities(tokens_of("chinese", "不", text, "down"), LEXICON)
    assert (positive[1], negative[1]) == sums


def test_a_lexicon_gains_words_that_stand_free_and_keep_to_one_side():
    random, fillers = np.random.default_rng(0), [f"w{n}" for n in range(40)]

    def texts(count, *middle):
        return [
            " ".join([*random.choice(fillers, 5), *middle, *random.choice(fillers, 3)])
            for _ in range(count)
        ]

    corpus = texts(400, ":)") + texts(400, ":(")
    corpus += [text + " :)" for text in texts(30, "splendid") + texts(30, "plain")]
    corpus += [
        text + " :(" for text in texts(30, "rip", "off") + texts(30, "plain") + texts(3, "rare")
    ]
    assert new_words(tokens_of("tweets", *corpus), LEXICON, "en") == {"rip off": -1, "splendid": 1}


@pytest.mark.parametrize(
    ("text", "emotion", "quadrant"),
    [
        ("quelle journée :-D", "joy", "HappyActive"),
        ("やった(^_^)", "joy", "HappyActive"),
        ("雨だ(T_T)", "sadness", "UnhappyInactive"),
        ("(╯°□°）╯︵ ┻━┻", "anger", "UnhappyActive"),
        ("下雨了[泪]", "sadness", "UnhappyInactive"),
        ("ого o_O", "surprise", "HappyActive"),
        ("😱🏽", "fear", "UnhappyActive"),
        ("at last 😌", "calm", "HappyInactive"),
        ("you &lt;3", "love", "HappyActive"),
        ("exams :S", "sadness", "UnhappyInactive"),
        ("ううっ(;_;)", "sadness", "UnhappyInactive"),
        ("the photo_op is in C:\\temp", "Neutral", None),
        ("😡😡 :)", "anger", "UnhappyActive"),
        (":) then :(", "sadness", "UnhappyInactive"),
        (
            "so happy http://example.com/a:D re:Dublin at 8:30 $QQQ #happy 🚗 http:/…",
            "Neutral",
            None,
        ),
    ],
)
def test_the_emoji_model(text, emotion, quadrant):
    verdict = explain(text, "emoji")
    assert (verdict.emotion, verdict.quadrant) == (emotion, quadrant)


def test_the_weibo_model():
    model = load_model("weibo")
    verdicts = [
        explain(text, model)
        for text in ("今天好开心[哈哈]", "气死我了，太过分了", "Galaxy S6好伤心", "rain")
    ]
    assert [verdict.emotion for verdict in verdicts] == ["happy", "angry", "sad", None]


def test_targets_are_names_and_tags_but_not_credits():
    texts = "RT @a: go @b_c #Team http://example.com/#x", "#春节#快乐 @小王 //@老张: a@example.com"
    assert found_by(tags, *texts) == [
        [("#Team", "MISC"), ("@b_c", "MENTION")],
        [("#春节", "MISC"), ("@小王", "MENTION")],
    ]


def test_chinese_names(tmp_path):
    text = "谢谢英雄！周杰伦在北京大学说武汉的小米不错//@李明: [上海]"
    names = [("周杰伦", "PER"), ("北京大学", "ORG"), ("武汉", "LOC")]
    assert found_by(jieba, text) == [names]
    (tmp_path / "aliases.csv").write_text("name,type\n小米,ORG\n")
    assert found_by(jieba, text, aliases=str(tmp_path / "aliases.csv")) == [
        [*names, ("小米", "ORG")]
    ]
