"""Where bundled and cached files are, and which optional packages are there."""

import importlib.util
import os
from pathlib import Path

from moodmap.errors import SetupError

DATA = Path(__file__).parent / "data"
RECIPES = {path.stem: path for path in sorted((DATA / "recipes").glob("*.toml"))}


def cache_folder(name: str) -> Path:
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = root / "moodmap" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def require(package: str, purpose: str) -> None:
    if importlib.util.find_spec(package) is None:
        extra = "neural" if package == "torch" else "papers"
        raise SetupError(
            f"{purpose} needs {package}, which is not installed. "
            f'Install moodmap with the extra {extra}: in a clone, pip install ".[{extra}]"'
        )
