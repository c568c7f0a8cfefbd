"""Score learnt themes against the reasons that a crowd gave, and time what they add to a run.

python benchmarks/themes.py score airline.csv [--half dev]
python benchmarks/themes.py cost TWEETS [--rows 5000000]
"""

import tempfile
import zlib
from pathlib import Path
from typing import Literal

import cyclopts
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

from corpus import generate
from moodmap.spark.session import start_session
from timing import moodmap, seconds

app = cyclopts.App()


@app.command
def score(airline: Path, *, half: Literal["dev", "test"] = "test") -> None:
    """No theme counts as one more. Settings were chosen on the half `dev`."""
    start_session({}, is_small=True)
    every = pl.read_csv(airline, infer_schema=False).unique(
        "text", keep="first", maintain_order=True
    )
    complaints = every.filter(pl.col("negativereason") != "Can't Tell")
    halves = pl.Series([zlib.crc32(text.encode()) % 2 for text in complaints["text"]])
    scored = complaints.filter(halves == (half == "test")).select("negativereason", id="tweet_id")
    for name, tweets in (("the complaints alone", complaints), ("the whole file", every)):
        with tempfile.TemporaryDirectory() as scratch:
            tweets.select("tweet_id", "text").write_csv(source := Path(scratch, "in.csv"))
            moodmap("run", source, "--out", out := Path(scratch, "out"))
            found = scored.join(
                pl.read_parquet(out / "tweet_themes/*.parquet"), on="id", how="left"
            )
            names = pl.read_csv(out / "themes.csv")["name"]
        agreement = adjusted_mutual_info_score(found["negativereason"], found["theme"].fill_null(0))
        print(f"Learnt from {name}: {agreement:.3f} on {len(found):,} tweets. {'; '.join(names)}")


@app.command
def cost(tweets: Path, *, rows: int | None = None) -> None:
    """With `rows`, a corpus is spliced from the tweets. Only the report has to be made twice."""
    start_session({}, is_small=not rows)
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "corpus") if rows else tweets, Path(scratch, "out")
        if rows:
            generate(tweets, source, rows)
        annotating = seconds(lambda: moodmap("run", source, "--no-themes", "--out", out))
        learning = seconds(lambda: moodmap("report", out))
        without = seconds(lambda: moodmap("report", out, "--no-themes"))
    added = learning - without
    print(f"Themes add {added:.1f} s to a run of {annotating:.1f} s: {added / annotating:.0%}")


if __name__ == "__main__":
    app()
