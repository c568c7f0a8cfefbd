"""Which tweets a run is about."""

import operator
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce

from pyspark.sql import Column
from pyspark.sql import functions as F

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.time_options import moment_of, zone_of
from moodmap_udfs.lang import spellings_of

_DRAWS = 2**30


@dataclass(frozen=True)
class Filters:
    since: datetime | None
    until: datetime | None
    languages: tuple[str, ...]
    no_retweets: bool
    sample: float
    seed: int

    @staticmethod
    def of(options: ReadOptions) -> "Filters":
        zone = zone_of(options.timezone)
        since = moment_of(options.since, zone, "--since") if options.since else None
        until = moment_of(options.until, zone, "--until") if options.until else None
        if since and until and since >= until:
            raise InputError(
                "--until must be later than --since. It is left out itself: for one day, give the "
                "next day."
            )
        if not 0 < options.sample <= 1:
            raise InputError(f"--sample is {options.sample}. Give a fraction, such as 0.1.")
        languages = tuple(
            code.lower() for each in options.lang for code in re.findall(r"[\w-]+", each)
        )
        return Filters(
            since, until, languages, options.no_retweets, options.sample, options.sample_seed
        )

    @property
    def has_times(self) -> bool:
        return bool(self.since or self.until)

    @property
    def language_spellings(self) -> list[str]:
        return sorted({name for language in self.languages for name in spellings_of(language)})

    def __str__(self) -> str:
        flags = [
            *(f"--{name} {time.astimezone(UTC):%Y-%m-%dT%H:%MZ}" for name, time in self._ends()),
            *(f"--lang {language}" for language in self.languages),
            *(["--no-retweets"] if self.no_retweets else []),
            *([f"--sample {self.sample}"] if self.sample < 1 else []),
        ]
        return " ".join(flags)

    def __bool__(self) -> bool:
        return bool(str(self))

    def admit(self) -> Column:
        """A tweet without a time passes, to be dropped under a reason of its own."""
        time, tests = F.col("created_at"), [F.lit(True)]
        for name, moment in self._ends():
            tests.append(time.isNull() | (time >= moment if name == "since" else time < moment))
        if self.languages:
            tag = F.concat(F.translate(F.lower(F.trim("lang")), "_", "-"), F.lit("-"))
            starts = (tag.startswith(f"{name}-") for name in self.language_spellings)
            tests.append(reduce(operator.or_, starts))
        if self.no_retweets:
            tests.append(~F.col("is_retweet"))
        if self.sample < 1:
            # By id, so that neither the order of rows nor the partitions matter.
            draw = F.pmod(F.xxhash64(F.lit(self.seed), "id"), F.lit(_DRAWS))
            tests.append(draw < int(self.sample * _DRAWS))
        return reduce(operator.and_, tests)

    def _ends(self) -> list[tuple[str, datetime]]:
        ends = (("since", self.since), ("until", self.until))
        return [(name, moment) for name, moment in ends if moment]
