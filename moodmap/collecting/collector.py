"""Search the times that no earlier run has covered. So a stop, however sudden, loses nothing."""

import json
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import requests

from moodmap.collecting.bluesky_search import Bluesky
from moodmap.collecting.service import Service
from moodmap.collecting.stores import Intervals, Store, opened_store
from moodmap.collecting.x import X
from moodmap.console import console
from moodmap.errors import InputError, ServiceError
from moodmap.ml.labelling.hashtag_dictionary import read_hashtags
from moodmap.options import CollectOptions
from moodmap.time_options import moment_of, zone_of

# A post takes a while to be found, and X refuses an end within ten seconds of now.
_DELAY = timedelta(seconds=60)
_USUAL_REACH = timedelta(days=7)


@dataclass(frozen=True)
class Collected:
    new: int
    is_finished: bool


def collect(terms: Sequence[str], out: str, options: CollectOptions) -> Collected:
    service: Service = X(options) if options.service == "x" else Bluesky(options)
    if not (terms := [term.strip() for term in terms if term.strip()]):
        terms = [f"#{tag}" for tag in read_hashtags(options.hashtags).label_of]
    queries = service.queries(sorted(set(terms)))
    since, until = _range(service, options)
    new = 0
    with opened_store(out, service.schema) as store:
        # A page of each query in turn, so that a limit leaves no emotion out.
        sweeps = deque(_sweep(service, store, query, since, until) for query in queries)
        with console.status("Collecting") as status:
            while sweeps and new < options.limit:
                if (added := _next_page(sweeps[0], service)) is None:
                    sweeps.popleft()
                else:
                    new += added
                    sweeps.rotate(-1)
                    status.update(f"Collecting: {new:,} new posts")
    return Collected(new, not sweeps)


def _range(service: Service, options: CollectOptions) -> tuple[int, int]:
    now, zone = datetime.now(UTC), zone_of(options.timezone)
    since = moment_of(options.since, zone, "--since") if options.since else now - _USUAL_REACH
    until = moment_of(options.until, zone, "--until") if options.until else now
    if service.reach and since < now - service.reach:
        raise InputError(
            f"This search reaches back {service.reach.days} days. Give a later --since."
        )
    if since >= min(until, now):
        raise InputError("--since must be in the past, and before --until.")
    return int(since.timestamp()), int(min(until, now - _DELAY).timestamp())


def _next_page(sweep: Iterator[int], service: Service) -> int | None:
    try:
        return next(sweep, None)
    except requests.RequestException as error:
        # The error's own text may quote a header.
        raise ServiceError(
            f"{service.name} did not answer ({type(error).__name__}). What was collected is "
            "stored; check the network, and run again to go on."
        ) from None


def _sweep(service: Service, store: Store, query: str, since: int, until: int) -> Iterator[int]:
    key = f"{service.name} {query}"
    covered = store.covered(key)
    for start, end in gaps(covered, since, until):
        for page in service.search(query, *(datetime.fromtimestamp(t, UTC) for t in (start, end))):
            # A post cut inside an emoji has half a character, which neither store can hold.
            posts = json.loads(json.dumps(page.posts, ensure_ascii=False).encode(errors="replace"))
            added = store.add(posts)
            # The oldest post's second may go on in the next page.
            reached = max(math.floor(page.oldest.timestamp()) + 1, start)
            store.cover(key, covered := with_span(covered, reached, end))
            yield added
        store.cover(key, covered := with_span(covered, start, end))


def gaps(covered: Intervals, since: float, until: float) -> list[tuple[float, float]]:
    edges = [since, *(min(max(edge, since), until) for span in covered for edge in span), until]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def with_span(covered: Intervals, start: float, end: float) -> Intervals:
    if start >= end:
        return covered
    apart = [span for span in covered if span[1] < start or span[0] > end]
    edges = [start, end, *(edge for span in covered if span not in apart for edge in span)]
    return sorted([*apart, [min(edges), max(edges)]])
