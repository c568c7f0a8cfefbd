"""Find links, e-mail addresses and handles among a text's characters."""

import numpy as np

from moodmap_udfs.kernels.characters import (
    LINK_REST,
    LINK_START,
    is_alphanumeric,
    is_among,
    is_lower,
    is_upper,
    letters_at,
    range_end,
)
from moodmap_udfs.kernels.compiler import Ints, Longs, step
from moodmap_udfs.kernels.lanes import leading, within


def pack_words(words: str) -> Longs:
    """Give each word of up to eight ASCII characters as one number."""
    return np.array([int.from_bytes(word.encode()) for word in words.split()], np.int64)


_IN_MAILBOX = tuple(b"._+")
_HTTP, _HTTPS, _WWW = pack_words("http https www").tolist()
# After one dot, only these make a handle: "@united.thanks" lacks a space.
_DOMAINS = pack_words("com org net edu gov info io dev app social blue xyz co uk ca de fr eu tv fm")


@step
def mark_links(chars: Ints, size: int) -> None:
    """Overwrite each link and e-mail address with LINK_START and LINK_REST."""
    at = 0
    while at < size:
        marks = within(chars, at, ord("."), ord("/")) | within(chars, at, ord("@"), ord("@"))
        at += leading(~marks)
        if not marks or at >= size:
            continue
        char, start, end = chars[at], at, at
        if char == ord("/") or char == ord("."):
            start = _link_start(chars, at)
            end = _link_end(chars, at) if start < at else at
        elif char == ord("@"):
            start, end = _mailbox_start(chars, at), _server_end(chars, at + 1)
        if start < at < end - (char == ord("@")):
            for inside in range(np.uint64(start), np.uint64(end)):
                chars[inside] = LINK_REST
            chars[start], at = LINK_START, end
        else:
            at += 1


@step
def handle_end(chars: Ints, start: int) -> int:
    """Take `@ann`, Bluesky's `@ann.example.com` or Mastodon's `@ann@example.com`."""
    end = start + 1 + leading(letters_at(chars, start + 1))
    while is_alphanumeric(chars[end]) or chars[end] == ord("_"):
        end += 1
    if end == start + 1:
        return start
    if chars[end] == ord("@") and _server_end(chars, end + 1) > end + 1:
        return _server_end(chars, end + 1)
    if chars[end] == ord(".") or chars[end] == ord("-"):
        return max(end, _domain_handle_end(chars, start + 1))
    return end


@step
def _domain_handle_end(chars: Ints, start: int) -> int:
    end = _server_end(chars, start)
    dots = last = capitals = 0
    for at in range(start, end):
        dots += chars[at] == ord(".")
        capitals += is_upper(chars[at])
        last = 0 if chars[at] == ord(".") else last << 8 | chars[at]
    is_domain = dots > 1
    for domain in range(len(_DOMAINS)):
        is_domain |= last == _DOMAINS[domain] and not capitals
    return end if is_domain and not is_alphanumeric(chars[end]) else start


@step
def _link_start(chars: Ints, at: int) -> int:
    """`at` is the dot of `www.`, or the first slash of `http://` or `example.com/`."""
    if chars[at] == ord("."):
        is_apart = at < 4 or not (is_alphanumeric(chars[at - 4]) or chars[at - 4] == ord("_"))
        return at - 3 if _letters_before(chars, at, 3) == _WWW and is_apart else at
    if at and chars[at - 1] == ord(":") and chars[at + 1] == ord("/"):
        if _letters_before(chars, at - 1, 4) == _HTTP:
            return at - 5
        return at - 6 if _letters_before(chars, at - 1, 5) == _HTTPS else at
    ending = at
    while ending and is_lower(chars[ending - 1]):
        ending -= 1
    if not (2 <= at - ending <= 6 and ending > 1 and chars[ending - 1] == ord(".")):
        return at
    start = ending - 1
    while start and (_is_in_label(chars[start - 1]) or chars[start - 1] == ord(".")):
        start -= 1
    return start if start < ending - 1 else at


@step
def _link_end(chars: Ints, at: int) -> int:
    """Punctuation at the end belongs to the sentence."""
    end = range_end(chars, at, ord("!"), ord("~"))
    while end > at + 1 and not (is_alphanumeric(chars[end - 1]) or chars[end - 1] == ord("/")):
        end -= 1
    return end


@step
def _mailbox_start(chars: Ints, at: int) -> int:
    start = at
    while start and (_is_in_label(chars[start - 1]) or is_among(chars[start - 1], _IN_MAILBOX)):
        start -= 1
    is_handle = start > 0 and chars[start - 1] == ord("@")
    return at if is_handle or start == at or chars[at - 1] == ord(".") else start


@step
def _server_end(chars: Ints, start: int) -> int:
    """Take a name such as `mail.example.com`, or else nothing."""
    at, end = start, start
    while _is_in_label(chars[at]):
        at += 1
    while at > start and chars[at] == ord(".") and is_lower(chars[at + 1]):
        at += 2
        if not is_lower(chars[at]):
            break
        while is_lower(chars[at]):
            at += 1
        end = at
    return end


@step
def _letters_before(chars: Ints, end: int, count: int) -> int:
    """Pack them in lower case, as `pack_words` does."""
    packed = 0
    for at in range(max(end - count, 0), end):
        packed = packed << 8 | (chars[at] | 32 if is_lower(chars[at] | 32) else 0)
    return packed


@step
def _is_in_label(char: int) -> bool:
    return is_alphanumeric(char) | (char == ord("-"))
