"""What pretrained models know of each word on its own, before any tweet is read."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
import transformers
from scipy import sparse

from moodmap.neural.hugging_face import load_pretrained, pieces_of_words

_DIMENSIONS = 160


class WordVectors:
    """The input embeddings of some Hugging Face models, each on its main axes."""

    def __init__(self, names: Sequence[str]) -> None:
        self._sources = []
        for name in names:
            tokenizer, model = load_pretrained(name, transformers.AutoModel)
            pieces = model.get_input_embeddings().weight.detach().numpy()
            centred = pieces - pieces.mean(axis=0)
            axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_DIMENSIONS:]
            reduced = centred @ axes
            self._sources.append((tokenizer, reduced / reduced.std()))

    def whole_words(self) -> pl.Series:
        """The words that some model has in one piece. Most are names that few tweets use."""
        words = {
            match[1].lower()
            for tokenizer, _ in self._sources
            for marks_start in [tokenizer.tokenize(" the")[0][:-3]]
            for piece in tokenizer.get_vocab()
            if (match := re.fullmatch(f"{re.escape(marks_start)}([a-zA-Z]{{3,}})", piece))
        }
        return pl.Series(sorted(words), dtype=pl.String)

    def of(self, norms: pl.Series) -> np.ndarray:
        """A row a norm: its pieces' mean when capitalised, and the cases that keep it whole."""
        casings = [norms.str.to_titlecase(), norms, norms.str.to_uppercase()]
        columns = []
        for tokenizer, vectors in self._sources:
            cuts = [pieces_of_words(tokenizer, cased) for cased in casings]
            sizes = np.array([list(map(len, cut)) for cut in cuts])
            weights = np.repeat(1 / np.maximum(sizes[0], 1).astype(np.float32), sizes[0])
            pieces = [piece for of_form in cuts[0] for piece in of_form]
            means = sparse.csr_array(
                (weights, pieces, np.append(0, sizes[0].cumsum())), (len(norms), len(vectors))
            )
            columns += [means @ vectors, 3.0 * (sizes.T == 1)]
        return np.hstack(columns, dtype=np.float32)
