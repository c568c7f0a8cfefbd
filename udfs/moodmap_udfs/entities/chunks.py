"""Text for a Spark NLP pipeline, and its tags back to entities as they were written."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from moodmap_udfs.entities.aliases import Aliases
from moodmap_udfs.entities.bio_labels import TAGS, our_tag
from moodmap_udfs.entities.lists import as_lists, names_of
from moodmap_udfs.entities.spans import decode, is_credit
from moodmap_udfs.kernels.names import OUTSIDE_TAG, TAG_REST
from moodmap_udfs.kernels.scanner import GLUE
from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.runtime.broadcast import BroadcastModel
from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.tokens import split
from moodmap_udfs.text.vocabulary import LINK
from moodmap_udfs.text.words import HANDLE, Words, words_of

# No word piece is shorter than a character, so a chunk always fits BERT's 512 pieces.
_CHUNK_CHARACTERS = 480
# Spark NLP shows the model only the first punctuation-separated part of a token.
_PART = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*|\S")

_Chunk = dict[int, str]  # how each position is spelt for the model


def chunks(batch: pa.RecordBatch) -> Columns:
    """Cut each text into chunks of words, each after a space, as RoBERTa needs them."""
    cut = _chunks(words_of(split(batch["text"])))
    texts = [[" " + " ".join(chunk.values()) for chunk in of_tweet] for of_tweet in cut]
    return {"chunks": pa.array(texts, pa.list_(pa.string()))}


def read_tags(batch: pa.RecordBatch, *, aliases: BroadcastModel[Aliases]) -> Columns:
    """Turn `tagged`, each chunk's tags with their offsets, into the texts' entities."""
    words = words_of(split(batch["text"]))
    tags = ["O"] * len(words.kinds)
    for of_tweet, tagged in zip(_chunks(words), batch["tagged"].to_pylist(), strict=True):
        for entry in tagged or []:
            tag_at = {
                at: our_tag(tag["tag"])
                for tag in entry["tags"]
                for at in range(tag["begin"], tag["end"] + 1)
            }
            offset = 1
            for position, shown in of_tweet[entry["chunk"]].items():
                found = (tag_at.get(at, "O") for at in range(offset, offset + len(shown)))
                tags[position] = next((tag for tag in found if tag != "O"), "O")
                offset += len(shown) + 1
    probabilities = np.eye(len(TAGS))[[TAGS.index(tag) for tag in _mended(words, tags)]]
    spans = decode(words, np.arange(len(tags)), probabilities)
    names = names_of(words, spans, aliases.get())
    return {"entities": as_lists(names, len(batch), aliases.get())}


def _chunks(words: Words) -> Iterator[list[_Chunk]]:
    positions = np.arange(len(words.kinds))
    is_hidden = words.is_norm(positions, LINK, "rt")
    is_hidden |= (words.kinds == HANDLE) & is_credit(words, positions)
    is_hidden |= words.is_norm(positions, ":") & np.roll(is_hidden, 1) & (words.gaps == GLUE)
    written = words.written.words.gather(words.written.ids).to_list()
    for start, end in zip(words.norms.offsets[:-1], words.norms.offsets[1:], strict=True):
        of_tweet: list[_Chunk] = []
        room = 0
        for position in range(start, end):
            if is_hidden[position] or symbol_class(written[position]):
                continue
            shown = _shown(written[position], is_handle=words.kinds[position] == HANDLE)
            if len(shown) > room:
                of_tweet.append({})
                room = _CHUNK_CHARACTERS
            of_tweet[-1][position] = shown
            room -= len(shown) + 1
        yield of_tweet


def _shown(word: str, *, is_handle: bool) -> str:
    """Spell a word for the model, with no character that Java would count twice."""
    letters = unicodedata.normalize("NFKC", word).replace("’", "'")
    letters = re.sub("[\\s\U00010000-\U0010ffff]", "", letters)[:40]
    return (letters[1:] if is_handle else " ".join(_PART.findall(letters))) or "."


def _mended(words: Words, tags: list[str]) -> list[str]:
    """The model saw neither the edges of hashtags, nor which words were written as one."""
    is_joiner = words.is_norm(np.arange(len(tags)), "-", "&") & (words.gaps == GLUE)
    places = words.tag_places
    for position, tag in enumerate(tags):
        kind = tag[2:]
        if not kind or words.is_first[position]:
            continue
        # Coca-Cola and AT&T are each one name, however their parts were tagged.
        is_glued = is_joiner[position - 1] and words.gaps[position] == GLUE
        if is_glued and tags[position - 2][2:] == kind:
            tags[position - 1] = tags[position] = f"I-{kind}"
        elif tags[position - 1][2:] != kind:
            tags[position] = f"B-{kind}"
        elif places[position] == TAG_REST:
            tags[position] = f"I-{kind}"
        elif places[position] != OUTSIDE_TAG or places[position - 1] != OUTSIDE_TAG:
            tags[position] = f"B-{kind}"
    return tags
