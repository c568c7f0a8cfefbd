import pytest

from moodmap.spark.progress import time_left


@pytest.mark.parametrize(
    ("seconds", "done", "running", "expected"),
    [(30, 0, 2, ""), (30, 5, 2, ", about 90 s left"), (600, 11, 2, ", about 10 min left")],
)
def test_the_time_left_follows_the_tasks_so_far(seconds, done, running, expected):
    assert time_left(seconds, done, running, total=24) == expected
