"""Translate batches with a Hugging Face sequence-to-sequence model. Needs the `neural` extra."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import polars as pl
import pyarrow as pa

from moodmap_udfs.runtime.batches import Columns
from moodmap_udfs.text.language_check import as_codes, language_codes
from moodmap_udfs.text.tokens import unescape

T5_LANGUAGES = {"en": "English", "de": "German", "fr": "French", "ro": "Romanian"}
_TEXTS_AT_ONCE = 16
_MOST_PIECES = 400


@dataclass(frozen=True)
class Translator:
    """M2M100 is told both languages, T5 is prompted, and any other model knows one pair."""

    model: str
    source: str  # of a tweet that states none
    target: str

    def translate(self, batch: pa.RecordBatch) -> Columns:
        sources = as_codes(language_codes(batch))
        texts = unescape(batch["text"], link="")
        rows = pl.DataFrame({"source": sources.fill_null(self.source), "text": texts})
        # Retweets are translated once, and texts of like length together.
        distinct = rows.unique().sort(pl.col("text").str.len_bytes(), "text")
        done = [
            some.with_columns(translation=self._translated(some["text"], str(source)))
            for (source,), alike in distinct.group_by("source", maintain_order=True)
            for some in alike.iter_slices(_TEXTS_AT_ONCE)
        ]
        found = rows.join(pl.concat(done), rows.columns, "left", maintain_order="left")
        return {"translation": found["translation"].set(pl.Series(batch["text"]).is_null(), None)}

    def _translated(self, texts: pl.Series, source: str) -> pl.Series:
        if source == self.target:
            return texts
        tokenizer, model = _loaded(self.model)
        settings = {}
        if source in getattr(tokenizer, "lang_code_to_id", ()):
            tokenizer.src_lang = source
            settings["forced_bos_token_id"] = tokenizer.lang_code_to_id[self.target]
        elif source != self.source:
            return pl.repeat(None, len(texts), dtype=pl.String, eager=True)
        elif model.config.model_type == "t5":
            texts = f"translate {T5_LANGUAGES[source]} to {T5_LANGUAGES[self.target]}: " + texts
        pieces = tokenizer(
            texts.to_list(),
            return_tensors="pt",
            padding=True,
            truncation=True,
            max_length=_MOST_PIECES,
        )
        most = 2 * pieces["input_ids"].shape[1] + 10
        written = model.generate(**pieces, **settings, max_new_tokens=most, do_sample=False)
        return pl.Series(tokenizer.batch_decode(written, skip_special_tokens=True))


@lru_cache(1)
def _loaded(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    kinds = (AutoTokenizer, AutoModelForSeq2SeqLM)
    tokenizer, model = (kind.from_pretrained(name, trust_remote_code=False) for kind in kinds)
    return tokenizer, model
