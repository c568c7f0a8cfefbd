"""A pretrained encoder with a head for each task, as `moodmap_udfs.scorers.multitask` runs it."""

import json
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, pre_tokenizers

from emotion_heads.labels import SCORES
from moodmap.neural.hugging_face import load_pretrained
from moodmap_udfs.emotions import TOWARDS
from moodmap_udfs.entities.bio_labels import TAGS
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
# Dropout would take a quarter of the time, and so would the fused attention.
_QUICK_ON_A_PROCESSOR = {
    "hidden_dropout_prob": 0,
    "attention_probs_dropout_prob": 0,
    "attn_implementation": "eager",
}
_NEVER = -1e4  # as a logit of attention
_NO_MEANING = {"face", "with", "of", "and", "other", "flag"}  # in the names of emoji


class Network(torch.nn.Module):
    """The word pieces' vectors and the `frozen` lowest layers stay as they were pretrained."""

    def __init__(self, name: str, *, frozen: int) -> None:
        super().__init__()
        tokenizer, base = load_pretrained(name, transformers.AutoModel, **_QUICK_ON_A_PROCESSOR)
        self.embeddings, self.layers, self.frozen = base.embeddings, base.encoder.layer, frozen
        self.first_position = (
            base.config.pad_token_id + 1 if base.config.model_type == "roberta" else 0
        )
        pieces = self.embeddings.word_embeddings.weight.detach()
        self.embeddings.word_embeddings = None
        symbols = _symbol_vectors(tokenizer, pieces)
        self.cutter = PieceCutter(
            _for_words(tokenizer), {s: n for n, s in enumerate(symbols, len(pieces))}
        )
        self.set_vectors(torch.cat([pieces, torch.stack(list(symbols.values()))]))
        for module in (self.embeddings, self.layers[:frozen]):
            module.requires_grad_(False)

        width = base.config.hidden_size
        self.own = torch.nn.ModuleDict(
            {
                "symbols": torch.nn.Embedding(1 + len(symbols), width, padding_idx=0),
                "shapes": torch.nn.Embedding(2 * SHAPES, width),
                "scores": torch.nn.Linear(width, SCORES),
                "tags": torch.nn.Linear(2 * width, len(TAGS)),
                "towards": torch.nn.Linear(2 * width, len(TOWARDS)),
            }
        )
        for table in ("symbols", "shapes"):
            torch.nn.init.zeros_(self.own[table].weight)

    def set_vectors(self, vectors: torch.Tensor) -> None:
        """Keep them as the stored model will: a byte a number. The symbols' come last."""
        scales = vectors.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127
        self.register_buffer("vectors", (vectors / scales).round().to(torch.int8), persistent=False)
        self.register_buffer("scales", scales, persistent=False)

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
            inputs_embeds=self.vectors[ids].float() * self.scales[ids],
            position_ids=positions + self.first_position,
            token_type_ids=torch.zeros_like(ids),
        )
        for number, layer in enumerate(self.layers):
            if number == self.frozen:
                symbols = (ids - min(self.cutter.symbols.values()) + 1).clamp(min=0)
                states = states + self.own["symbols"](symbols)
                states = states + self.own["shapes"](shapes + SHAPES * is_hidden)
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
