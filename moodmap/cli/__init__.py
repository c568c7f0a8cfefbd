"""The command line."""

import signal
import sys
from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from moodmap.cli import model_commands, tweet_commands  # noqa: F401  (they add their commands)
from moodmap.cli.config import setting_sources
from moodmap.cli.flags import app
from moodmap.cli.late_imports import INTERRUPTED, STOPPED
from moodmap.console import as_plain_text
from moodmap.errors import MoodmapError


@app.meta.default
def _with_settings(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    config: Annotated[str | None, Parameter(help="A TOML file of options.")] = None,
) -> None:
    app.config = setting_sources(config, app)
    app(tokens, result_action="return_value")


def main(arguments: Sequence[str] | None = None) -> None:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        app.meta(arguments, result_action="return_value")
    except KeyboardInterrupt:
        print(STOPPED, file=sys.stderr)
        sys.exit(INTERRUPTED)
    except MoodmapError as error:
        sys.exit(as_plain_text(f"moodmap: {error}"))
    except OSError as error:
        sys.exit(f"moodmap: Cannot use {error.filename or 'a file'}: {error.strerror or error}")
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("py4j", "pyspark"):
            raise
        from moodmap.spark.session import describe_failure

        sys.exit(as_plain_text(f"moodmap: {describe_failure(error)}"))
    finally:
        if signal.getsignal(signal.SIGINT) is not on_interrupt:
            signal.signal(signal.SIGINT, on_interrupt)
