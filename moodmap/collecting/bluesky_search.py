"""Bluesky's search, which pages only for a user who has logged in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa
import requests

from moodmap.collecting.service import Page, Transport, as_instant, quoted_term, secret, wait_out
from moodmap.errors import ServiceError
from moodmap.options import CollectOptions

HANDLE, PASSWORD = "MOODMAP_BLUESKY_HANDLE", "MOODMAP_BLUESKY_PASSWORD"
_SERVER = "https://bsky.social"
_RECORD = {"text": pa.string(), "createdAt": pa.string(), "langs": pa.list_(pa.string())}


class Bluesky:
    name = "bluesky"
    reach: timedelta | None = None
    schema = pa.schema(
        {
            "uri": pa.string(),
            "indexedAt": pa.string(),
            "author": pa.struct({"did": pa.string(), "handle": pa.string()}),
            "record": pa.struct(_RECORD),
        }
    )

    def __init__(self, options: CollectOptions) -> None:
        self._session = Transport(options.server or _SERVER).serve(requests.Session())
        self._login = {
            "identifier": secret(HANDLE, "your Bluesky handle"),
            "password": secret(PASSWORD, "an app password of that account"),
        }
        self._languages = [f" lang:{quoted_term(code)}" for code in options.lang] or [""]
        self._token: str | None = None

    def queries(self, terms: Sequence[str]) -> list[str]:
        """The search has no OR."""
        return [quoted_term(term) + language for term in terms for language in self._languages]

    def search(self, query: str, since: datetime, until: datetime) -> Iterator[Page]:
        asked = {"q": query, "sort": "latest", "limit": 100, "since": as_instant(since)}
        # A cursor runs out after some thousands of posts, so we go on from the oldest of them.
        while True:
            oldest, cursor = until, None
            while True:
                answer = self._search(asked | {"until": as_instant(until), "cursor": cursor})
                if posts := answer["posts"]:
                    oldest = min(_sorted_at(posts[-1]), oldest)
                    yield Page({post["uri"]: post for post in posts}, oldest)
                if answer.get("cursor") in (None, cursor):
                    break
                cursor = answer["cursor"]
            following = oldest.replace(microsecond=0) + timedelta(seconds=1)
            if not since < following < until:
                return
            until = following

    def _search(self, asked: dict[str, Any]) -> dict[str, Any]:
        for _ in range(2):
            if self._token is None:
                login = self._call("POST", "com.atproto.server.createSession", json=self._login)
                self._token = _accepted(login, f"Check {HANDLE} and {PASSWORD}.")["accessJwt"]
            headers = {"Authorization": f"Bearer {self._token}"}
            response = self._call("GET", "app.bsky.feed.searchPosts", params=asked, headers=headers)
            if response.ok or "ExpiredToken" not in response.text:
                break
            self._token = None
        return _accepted(response, "Check the terms.")

    def _call(self, verb: str, method: str, **request: Any) -> requests.Response:
        while True:
            # A redirect would send the password on to another host.
            url = f"{_SERVER}/xrpc/{method}"
            response = self._session.request(verb, url, allow_redirects=False, **request)
            if response.status_code != 429:
                return response
            wait_out(response.headers.get("ratelimit-reset"))


def _accepted(response: requests.Response, remedy: str) -> dict[str, Any]:
    if response.status_code != 200:
        reason = " ".join(response.text.split())[:200]
        raise ServiceError(f"Bluesky refused ({response.status_code} {reason}). {remedy}")
    return response.json()


def _sorted_at(post: dict[str, Any]) -> datetime:
    """The earlier of when a post was indexed and when its author says that it was written."""
    indexed = datetime.fromisoformat(post["indexedAt"])
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        return min(indexed, datetime.fromisoformat(post["record"]["createdAt"])).astimezone(UTC)
    return indexed
