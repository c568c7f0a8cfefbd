import itertools
import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
import torch
import transformers

from moodmap import find_entities
from moodmap.cli import main
from moodmap.entities.tagger_folders import load_tagger
from moodmap.entities.training import trainer
from moodmap.entities.training.conll import allowed_tags, read_conll
from moodmap.entities.training.folds import hold_out
from moodmap.errors import InputError, ModelError
from moodmap_udfs.entities.bio_labels import TAGS

PEOPLE = ["Ada", "Boris", "Carmen", "Dmitri", "Elena", "Farid"]
PLACES = ["Oslo", "Lima", "Cairo", "Quebec", "New York", "Rome"]
VERBS = ["flew to", "lives in", "loves", "left", "wrote about"]


def tagged(words, kind=None):
    tags = [f"{'I' if n else 'B'}-{kind}" if kind else "O" for n in range(len(words.split()))]
    return [f"{word}\t{tag}" for word, tag in zip(words.split(), tags, strict=True)]


@pytest.fixture(scope="module")
def trained(spark, tmp_path_factory):
    """Train with a tiny RoBERTa, and return the folder and the command."""
    folder = tmp_path_factory.mktemp("training")
    sentences = list(itertools.product(PEOPLE, VERBS, PLACES))
    lines = [
        line
        for person, verb, place in sentences
        for line in [*tagged(person, "PER"), *tagged(verb), *tagged(place, "LOC"), ""]
    ]
    (folder / "gold.conll").write_text("\n".join(lines))
    pl.DataFrame({"text": [f"so {' '.join(each)} today" for each in sentences]}).write_csv(
        folder / "t.csv"
    )

    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, max_position_embeddings=514, **sizes
    )
    torch.manual_seed(0)
    model = transformers.RobertaModel(config)
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    for part in (tokenizer, model):
        part.save_pretrained(folder / "roberta")
    teaching = ["--teacher", folder / "roberta", "--word-vectors", folder / "roberta"]
    teaching += ["--teacher-epochs", 25, "--teacher-rate", 0.01, "--frozen-layers", 0]
    tweets = ["--tweets", folder / "t.csv", "--teacher-tweets", 100, "--work", folder / "work"]
    command = ["train-ner", folder / "gold.conll", *teaching, *tweets, "--out", folder / "tagger"]
    main(list(map(str, command)))
    return folder, command


def test_the_tagger_learns_from_gold_and_from_all_untagged_tweets(trained, tag):
    folder = trained[0] / "tagger"
    metrics = json.loads((folder / "metrics.json").read_text())
    assert min(metrics["teacher"]["f1"], metrics["tagger"]["f1"]) > 0.9
    tweets = metrics["tweets"]
    assert (tweets["tagged_by_teacher"], tweets["tagged_by_student"]) == (100, 80)
    assert tweets["gold"] + tweets["validation"] == 180
    assert tag("so boris loves #NewYork today", tagger=load_tagger(str(folder))) == [
        [("boris", "PER", "boris"), ("NewYork", "LOC", "newyork")]
    ]


@pytest.mark.parametrize("engine", ["senna", "spark-nlp"])
def test_either_engine_takes_the_folder(trained, frame, engine):
    tweets = frame(pl.DataFrame({"text": ["Elena flew to New York"]}))
    [row] = find_entities(tweets, ner=engine, ner_model=trained[0] / "tagger").collect()
    assert [entity[:2] for entity in row.entities] == [("Elena", "PER"), ("New York", "LOC")]


def test_a_second_run_without_tweets_asks_the_teacher_nothing(trained, moodmap, monkeypatch):
    folder, command = trained
    monkeypatch.delattr(trainer, "tune_teacher")
    monkeypatch.delattr(trainer, "Teacher")
    tweets_at = command.index("--tweets")
    moodmap(*command[:tweets_at], *command[tweets_at + 2 : -1], folder / "again")
    metrics = json.loads((folder / "again/metrics.json").read_text())
    assert (metrics["tagger"]["f1"] > 0.9, metrics["tweets"]["tagged_by_teacher"]) == (True, 0)


@pytest.mark.long
def test_the_examples_in_the_docs(trained, moodmap, documented, tmp_path, monkeypatch):
    folder, _ = trained
    monkeypatch.chdir(tmp_path)
    for name in ("tagged.conll", "more.conll"):
        shutil.copy(folder / "gold.conll", name)
    shutil.copy(folder / "t.csv", "tweets.csv")
    pl.read_csv("tweets.csv").write_parquet("tweets.parquet")
    tiny = (
        f'teacher = "{folder}/roberta"\nword_vectors = ["{folder}/roberta"]\nteacher_rate = 0.01\n'
    )
    (tmp_path / "moodmap.toml").write_text(
        tiny + f'frozen_layers = 0\nteacher_epochs = 10\nwork = "{tmp_path}/work"'
    )
    examples = [words for words in documented if "tagger" in words]
    for words in examples:
        assert re.search("Wrote tagger|Open out", moodmap(*words))
    assert examples


def test_a_damaged_or_newer_tagger_is_refused(tmp_path):
    (tmp_path / "tagger.json").write_text('{"format_version": 1}')
    with pytest.raises(ModelError, match=r"lacks 'weights\.npz'"):
        load_tagger(str(tmp_path))
    (tmp_path / "tagger.json").write_text('{"format_version": 2}')
    with pytest.raises(ModelError, match="newer moodmap"):
        load_tagger(str(tmp_path))


@pytest.fixture
def conll(tmp_path):
    def read(content):
        (tmp_path / "a.conll").write_text(content, newline="")
        return read_conll([str(tmp_path / "a.conll")])

    return read


def allowed(tweets):
    return [" ".join(np.array(TAGS)[row]) if not row.all() else "?" for row in allowed_tags(tweets)]


@pytest.mark.parametrize(
    "content",
    [
        "Ada\tB-PER\nin\tO\nNew\tB-LOC\nYork\tI-LOC\n",
        "\ufeff-DOCSTART- -X- O O\r\n\r\nAda NNP I-NP I-PER\r\nin IN I-PP O\r\nNew NNP I-NP I-LOC\r\nYork NNP I-NP I-LOC",
        "# id = 1\nAda S-person\nin O\nNew B-GPE\nYork E-GPE\n\n\n",
    ],
)
def test_conll_dialects_agree_and_an_unused_type_is_left_open(conll, content):
    tweets = conll(content)
    assert tweets["text"].to_list() == ["Ada in New York"]
    assert allowed(tweets) == ["B-PER", "O B-ORG B-MISC I-ORG I-MISC", "B-LOC", "I-LOC"]


def test_tags_follow_our_words(conll):
    tweets = conll("Coca-Cola B-ORG\n# O\nNewYork B-LOC\n#PrayForRome B-LOC\n@ada B-PER\nso ?")
    assert allowed(tweets) == ["B-ORG", "I-ORG", "I-ORG", "B-LOC", "I-LOC", *"?????"]


@pytest.mark.parametrize(
    ("content", "message"), [("Ada B-PER\nid,text", "line 2"), ("so O\n", "tags no entity")]
)
def test_a_file_that_is_no_conll_is_refused(conll, content, message):
    with pytest.raises(InputError, match=message):
        conll(content)


def test_copies_are_held_out_together():
    texts = [f"{start}word{n} is here" for n in range(200) for start in ("", "RT @a: ")]
    training, validation = hold_out(pl.DataFrame({"text": texts}))
    assert len(validation) > 10
    assert set(training["dedup_key"]).isdisjoint(validation["dedup_key"])
    assert validation["dedup_key"].n_unique() * 2 == len(validation)
