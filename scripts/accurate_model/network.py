"""A pretrained encoder with a head for each task, as `moodmap_udfs.scorers.multitask` runs it."""

import json
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, pre_tokenizers

from moodmap.neural.hugging_face import load_pretrained
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.entities.bio_labels import TAGS
from moodmap_udfs.scorers.multitask import SCORES
from moodmap_udfs.text.emojis import emoji_names
from moodmap_udfs.text.emoticons import symbol_class
from moodmap_udfs.text.masks import PLACEHOLDERS
from moodmap_udfs.text.vocabulary import LINK
from moodmap_udfs.text.word_pieces import END, HIDDEN, SHAPES, START, VISIBLE, PieceCutter

# Each placeholder starts as the mean of the vectors of some words that it stands for.
_LIKE_PLACEHOLDERS = (
    "John Maria London Microsoft",
    "people local person",
    "he she him her",
    "@ user",
)
_NEVER = -1e4  # as a logit of attention
_NO_MEANING = {"face", "with", "of", "and", "other", "flag"}  # in the names of emoji


class Network(torch.nn.Module):
    """`vectors` has a row for each piece of the `cutter`, and the symbols' come last."""

    def __init__(self, base: Any, cutter: PieceCutter, vectors: torch.Tensor) -> None:
        super().__init__()
        self.embeddings, self.layers = base.embeddings, base.encoder.layer
        self.embeddings.word_embeddings = None
        self.set_vocabulary(cutter, vectors)
        is_roberta = base.config.model_type.endswith("roberta")
        self.first_position = base.config.pad_token_id + 1 if is_roberta else 0
        width = base.config.hidden_size
        self.own = torch.nn.ModuleDict(
            {
                "symbols": torch.nn.Embedding(1 + len(cutter.symbols), width, padding_idx=0),
                "shapes": torch.nn.Embedding(2 * SHAPES, width),
                "scores": torch.nn.Linear(width, SCORES),
                "tags": torch.nn.Linear(2 * width, len(TAGS)),
                "towards": torch.nn.Linear(2 * width, len(TOWARDS)),
            }
        )
        for table in ("symbols", "shapes"):
            torch.nn.init.zeros_(self.own[table].weight)

    @classmethod
    def pretrained(cls, name: str, *, dropout: float) -> "Network":
        tokenizer, base = load_pretrained(
            name,
            transformers.AutoModel,
            hidden_dropout_prob=dropout,
            attention_probs_dropout_prob=dropout,
            attn_implementation="eager",
        )
        pieces = base.embeddings.word_embeddings.weight.detach()
        symbols = _symbol_vectors(tokenizer, pieces)
        ids = {symbol: number for number, symbol in enumerate(symbols, len(pieces))}
        vectors = torch.cat([pieces, torch.stack(list(symbols.values()))])
        return cls(base, PieceCutter(_for_words(tokenizer), ids), vectors)

    def set_vocabulary(self, cutter: PieceCutter, vectors: torch.Tensor) -> None:
        self.cutter = cutter
        self.vectors = torch.nn.Embedding.from_pretrained(vectors, freeze=False)

    def forward(
        self,
        ids: torch.Tensor,
        positions: torch.Tensor,
        shapes: torch.Tensor,
        roles: torch.Tensor,
        firsts: torch.Tensor,
        stand_ins: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        is_visible, is_hidden = roles == VISIBLE, roles == HIDDEN
        attends = is_visible[:, None, :] | (is_hidden[:, :, None] & is_hidden[:, None, :])
        penalties = torch.where(attends, 0.0, _NEVER)[:, None]
        states = self.embeddings(
            inputs_embeds=self.vectors(ids),
            position_ids=positions + self.first_position,
            token_type_ids=torch.zeros_like(ids),
        )
        states = states + self.own["symbols"]((ids - self.cutter.symbols[START] + 1).clamp(min=0))
        states = states + self.own["shapes"](shapes + SHAPES * is_hidden)
        for layer in self.layers:
            states = layer(states, penalties)

        pooled = (states * is_visible[..., None]).sum(1) / is_visible.sum(1, keepdim=True)
        own, seen = (
            states.gather(1, pieces[..., None].expand(-1, -1, states.shape[2]))
            for pieces in (firsts, stand_ins)
        )
        return (
            self.own["scores"](pooled),
            self.own["tags"](torch.cat([own, seen], 2)),
            self.own["towards"](torch.cat([seen, pooled[:, None].expand_as(seen)], 2)),
        )


def _for_words(tokenizer: Any) -> Tokenizer:
    """Give a tokenizer that adds no space of its own, and takes no user's `<s>` for its own."""
    described = json.loads(tokenizer.backend_tokenizer.to_str())
    cutter = Tokenizer.from_str(
        json.dumps(described | {"added_tokens": [], "post_processor": None})
    )
    if described["model"]["type"] == "Unigram":
        cutter.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    cutter.no_padding()
    cutter.no_truncation()
    return cutter


def _symbol_vectors(tokenizer: Any, pieces: torch.Tensor) -> dict[str, torch.Tensor]:
    """An emoji starts from the words of its name and its class."""
    meanings = dict(zip(PLACEHOLDERS, _LIKE_PLACEHOLDERS, strict=True)) | {LINK: "http"}
    for emoji, name in emoji_names().items():
        words = f"{name} {symbol_class(emoji) or ''}".split()
        meanings[emoji] = " ".join(word for word in words if word not in _NO_MEANING) or name
    vectors = {START: pieces[tokenizer.cls_token_id], END: pieces[tokenizer.sep_token_id]}
    for symbol, meaning in meanings.items():
        parts = pieces[tokenizer.encode(f" {meaning}", add_special_tokens=False)]
        vectors[symbol] = (
            torch.nn.functional.normalize(parts.mean(0), dim=0) * parts.norm(dim=1).mean()
        )
    return vectors
