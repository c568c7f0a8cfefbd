from datetime import UTC, datetime

import polars as pl
import pytest

from moodmap_udfs.ingest.time_formats import parse_times


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-05T14:30:00Z",
        "2024-03-05T14:30:00.000Z",
        "2024-03-05 14:30",
        "2024-03-05 06:30:00 -0800",
        "2024-03-05T20:00:00+05:30",
        "2024/03/05 14:30:00 UTC",
        "Tue Mar 05 14:30:00 +0000 2024",
        "Tue Mar 05 06:30:00 PST 2024",
        "Tue, 05 Mar 2024 14:30:00 GMT",
        "March 5th, 2024 at 2:30 PM",
        "5 March 2024 2:30pm",
        "05-Mar-24 14:30",
        "5/3/2024 14:30",
        "05.03.24 14:30:00",
        "1709649000",
        "1709649000000",
        "1709649000000000000",
        "45356.6041666667",
        "2:30 PM · Mar 5, 2024",
        "Mar 5, 2024 · 2:30 PM UTC",
        "2024-03-05 15:30:00 CET",
        "Tue Mar  5 14:30:00 2024",
        " 5/3/2024 PM 2:30:00",
        "2024年3月5日 14:30",
        "20240305143000",
        "202403051430",
        "20240305T143000Z",
        "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-05 22:30:00 GMT+8",
        "2024-03-05 20:00 UTC+5:30",
    ],
)
def test_spellings_of_one_time(written):
    parsed = parse_times(pl.Series([written, None]), "dmy")
    assert parsed.to_list() == [datetime(2024, 3, 5, 14, 30, tzinfo=UTC), None]


@pytest.mark.parametrize("written", ["2024-03-05", "20240305", "3/5/2024", "Mar 5, 2024"])
def test_a_date_alone_is_midnight(written):
    assert parse_times(pl.Series([written]))[0] == datetime(2024, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["soon", "2024-13-45", "14:30", "7", "inf", "123456789", "2024-03-05 08:30 CST"]
)
def test_what_is_no_time_is_null(written):
    assert parse_times(pl.Series([written]))[0] is None
