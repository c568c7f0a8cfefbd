"""Undo what programs did to texts before they reached us: escapes, markup and mojibake."""

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodmap_udfs.runtime.batches import Columns

DAMAGE, REPAIRED = "__damage", "__repaired"  # kinds with commas between: to look for, and found
_LEAST_SHARE = 0.01

_R_BYTE = r"<[89a-f][0-9a-f]>"
_R_LETTER = r"<U\+[0-9A-F]{4}(?:[0-9A-F]{4})?>"
_ESCAPE = r"\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}"
_BYTE_ESCAPES = r"(?:\\x[89a-fA-F][0-9a-fA-F]){2,}"
_TAG = r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*)?/?>"
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
# A UTF-8 character's first byte and one more, as Western, Cyrillic and Mac encodings show them.
# It starts with one plain class, which lets a search hurry past ASCII.
_MOJIBAKE = (
    "[^\x00-\x7f](?:(?<=[\x80-\x9f])|(?<=Ã) "
    "|(?<=[Â-ô√‚¬ƒ≈\uf8ff])[^\x00-\x7f]|(?<=[РСвр])[^\x00-\x7fА-я])"
)
# Arrow's patterns cannot look behind, so this one matches a little more.
_MOJIBAKE_START = "[\x80-\x9f]|[¬Â-ô√‚ƒ≈\uf8ffРСвр][^\x00-\x7f]|Ã "
_BLOCKS = "br, p, div, li, blockquote, pre, h1, h2, h3, h4, h5, h6"


@dataclass(frozen=True)
class Repair:
    """The patterns are read by Python and by Java alike."""

    mend: Callable[[str], str]
    suspect: str  # matches every text that `mend` may change
    sign: str | None = None  # matches texts that show a source to have this damage, if not those
    marks: str = ""  # a suspect has one of these characters or, if none is given, one not ASCII
    is_sure: bool = False  # whether one sign is enough, since no post is about such a thing


def find_damage(sample: Sequence[str]) -> tuple[str, ...]:
    """Name the kinds of damage that a source has. A lone post about `\\n` is no such sign."""
    found, joined = [], "\0".join(sample)
    for kind, repair in REPAIRS.items():
        # A source that has real line breaks had no need to escape others.
        is_ruled_out = kind == "line_breaks" and "\n" in joined
        if is_ruled_out or not re.search(repair.suspect.removeprefix("^"), joined):
            continue
        sign = re.compile(repair.sign or repair.suspect)
        signs = sum(repair.mend(text) != text for text in sample if sign.search(text))
        enough = 1 if repair.is_sure or len(sample) == 1 else max(2, _LEAST_SHARE * len(sample))
        if signs >= enough:
            found.append(kind)
            sample = [repair_text(text, [kind])[0] for text in sample]
            joined = "\0".join(sample)
    return tuple(found)


def repair_text(text: str, kinds: Iterable[str]) -> tuple[str, list[str]]:
    """Give the mended text, and the kinds of damage that it had."""
    found = []
    for kind in kinds:
        repair = REPAIRS[kind]
        if re.search(repair.suspect, text) and (mended := repair.mend(text)) != text:
            text = mended
            found.append(kind)
    return text, found


def repair_column(texts: pa.Array, kinds: Sequence[str]) -> tuple[pa.Array, dict[int, list[str]]]:
    """Mend the texts, and give the kinds of damage that some rows had."""
    is_suspect = np.zeros(len(texts), bool)
    for repair in map(REPAIRS.__getitem__, kinds):
        rows = pc.indices_nonzero(
            texts.is_valid() if repair.marks else pc.invert(pc.string_is_ascii(texts))
        )
        marks = f"[{re.escape(repair.marks)}]" if repair.marks else _MOJIBAKE_START
        is_suspect[rows.filter(pc.match_substring_regex(texts.take(rows), marks))] = True
    if not len(rows := np.flatnonzero(is_suspect)):
        return texts, {}
    mended, found = zip(*(repair_text(t, kinds) for t in texts.take(rows).to_pylist()), strict=True)
    whole = pc.replace_with_mask(texts, is_suspect, pa.array(mended, texts.type))
    return whole, dict(zip(rows.tolist(), found, strict=True))


def repair_batch(batch: pa.RecordBatch) -> Columns:
    rows = zip(*(batch[name].to_pylist() for name in ("text", DAMAGE, REPAIRED)), strict=True)
    texts, notes = [], []
    for text, kinds, earlier in rows:
        mended, found = repair_text(text, kinds.split(","))
        texts.append(mended)
        notes.append(",".join(filter(None, [earlier, *found])) or None)
    return {"text": pa.array(texts, pa.string()), REPAIRED: pa.array(notes, pa.string())}


def _decode_bytes_literal(text: str) -> str:
    inside = text[2:].removesuffix(text[1])  # a spreadsheet may have cut its end off
    return _decode_bytes(re.sub(rb"""\\(?:x[0-9a-f]{2}|[nrt\\'"])""", _unescape, inside.encode()))


def _unescape(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")


def _decode_r_escapes(text: str) -> str:
    def as_bytes(run: re.Match[str]) -> str:
        return _decode_bytes(bytes.fromhex(re.sub(r"U\+00|[<>]", "", run[0])))

    def as_letter(escape: re.Match[str]) -> str:
        return chr(min(int(escape[0][3:-1], 16), 0x10FFFF))

    # On Windows, R writes the bytes after a character's first as if they were letters.
    text = re.sub(rf"{_R_BYTE}(?:{_R_BYTE}|<U\+00[89AB][0-9A-F]>)*", as_bytes, text)
    return _join_surrogates(re.sub(_R_LETTER, as_letter, text))


def _decode_escapes(text: str) -> str:
    text = re.sub(
        _BYTE_ESCAPES, lambda run: _decode_bytes(bytes.fromhex(run[0].replace("\\x", ""))), text
    )
    return _join_surrogates(re.sub(_ESCAPE, lambda e: codecs.decode(e[0], "unicode_escape"), text))


def _decode_bytes(content: bytes) -> str:
    """R writes an emoji as two halves of three bytes each, and a Western letter as one byte."""
    try:
        return _join_surrogates(content.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError:
        return content.decode("cp1252" if len(content) == 1 else "utf-8", "replace")


def _join_surrogates(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _restore_line_breaks(text: str) -> str:
    return re.sub(r"(?:\\r)?\\n|\\r(?!\w)", "\n", text)


def _strip_markup(text: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # The parser would take the `<b` of `a<b` for a tag that never ends.
    page = LexborHTMLParser("<body>" + re.sub(f"(?!{_TAG})<", "&lt;", text))
    for block in page.css(_BLOCKS):
        block.insert_after("\n")
    # A hashtag or a link is spread over several tags, so no space may take a tag's place.
    return page.body.text().strip() if page.body else text


def _fix_mojibake(text: str) -> str:
    import ftfy

    return ftfy.fix_encoding(text)


# In the order in which they are undone.
REPAIRS = {
    "bytes_literals": Repair(_decode_bytes_literal, "^b['\"]", r"""^b(['"]).*\1\s*$""", "'\""),
    "r_escapes": Repair(
        _decode_r_escapes,
        f"{_R_LETTER}|{_R_BYTE}",
        f"{_R_LETTER}|{_R_BYTE}{_R_BYTE}",
        marks="<",
        is_sure=True,
    ),
    "backslash_escapes": Repair(_decode_escapes, f"{_ESCAPE}|{_BYTE_ESCAPES}", marks="\\"),
    "line_breaks": Repair(
        _restore_line_breaks, r"\\[nr]", r"""(?<![\s'"`:])\\n|\\n\\n|\\n[A-Z#@]""", marks="\\"
    ),
    "markup": Repair(
        _strip_markup, f"{_TAG}|{_ENTITY}", r"(?i)<br\s?/?>|</[a-z][a-z0-9]*>", marks="<&"
    ),
    "mojibake": Repair(_fix_mojibake, _MOJIBAKE, is_sure=True),
}
