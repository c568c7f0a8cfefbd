import pytest

from moodmap.options import ReadOptions
from moodmap.sources.reader import ingest


@pytest.fixture
def read_source(spark):
    """Return a source's tweets, in order and with times as text, and its count of rows."""

    def run(source, **options):
        run.ingested = ingest(spark, str(source), ReadOptions(**options))
        tweets = run.ingested.tweets
        shown = tweets.withColumn("created_at", tweets.created_at.cast("string"))
        rows = sorted(shown.collect(), key=lambda row: row[:2])
        return rows, run.ingested.count_rows(len(rows)).model_dump()

    return run


@pytest.fixture
def read(read_source, tmp_path):
    """Write files, and read their folder."""

    def run(*contents, suffix="", **options):
        for number, content in enumerate(contents):
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / f"tweets [{number}]{suffix}").write_bytes(data)
        try:
            return read_source(tmp_path, **options)
        finally:
            run.ingested = getattr(read_source, "ingested", None)

    return run
