"""Options from a TOML file and from the environment. Flags override both."""

import os
import tomllib
from datetime import date
from pathlib import Path
from typing import Any

from cyclopts import App, config

from moodmap.errors import InputError

_USUAL_FILE = Path("moodmap.toml")


def setting_sources(path: str | None, app: App) -> list[Any]:
    """Return cyclopts' sources of options, the strongest first."""
    environment = config.Env("MOODMAP_", command=False, show=False)
    named = path or os.environ.get("MOODMAP_CONFIG")
    if not named and not _USUAL_FILE.exists():
        return [environment]
    file = Path(named or _USUAL_FILE)
    try:
        written = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {file}: {error}. Check --config.") from error
    # TOML reads an unquoted day as a date, and options take it as written.
    settings = {
        key.replace("_", "-"): value.isoformat() if isinstance(value, date) else value
        for key, value in written.items()
    }
    # One file serves every command, so each ignores the others' options; no command's is a slip.
    if unknown := sorted(settings.keys() - _option_names(app)):
        raise InputError(f"{file} sets {unknown[0]!r}, which is no option. See `moodmap --help`.")
    return [environment, config.Dict(settings, use_commands_as_keys=False, allow_unknown=True)]


def _option_names(app: App) -> set[str]:
    commands = [app[name] for name in app if not name.startswith("-")]
    return {
        name.removeprefix("--")
        for command in commands
        for argument in command.assemble_argument_collection()
        for name in argument.names
    }
