"""Find a Java that Spark can use. The machine's default is often newer.

Run as a module, it prints that Java's folder.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from moodmap.errors import SetupError

_VERSIONS = (17, 11)
_INSTALLS = (
    "usr/lib/jvm/*",
    "Library/Java/JavaVirtualMachines/*/Contents/Home",
    "opt/homebrew/opt/openjdk@*/libexec/openjdk.jdk/Contents/Home",
)
_OWN = Path(sys.prefix, "java/lib/jvm")  # where `scripts/setup` puts one


def find_java() -> Path:
    """Give the folder of JAVA_HOME's Java or the path's, or else of one in a usual place."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    version = _version_in(Path(java).resolve().parents[1]) if java else None
    if java and version in _VERSIONS:
        return Path(java).resolve().parents[1]
    others = [_OWN, *(each for pattern in _INSTALLS for each in sorted(Path("/").glob(pattern)))]
    if found := next((each for each in others if _version_in(each) in _VERSIONS), None):
        return found
    remedy = "Install Java 17 and point JAVA_HOME at it, or run scripts/setup."
    if java is None:
        raise SetupError(f"Java was not found in {home or 'PATH'}. {remedy}")
    fault = f"is Java {version}" if version else "does not run"
    raise SetupError(f"{java} {fault}, which Spark cannot use. {remedy}")


def _version_in(home: Path) -> int | None:
    """Reading its file `release` is quicker than running it."""
    if (home / "release").is_file():
        said = (home / "release").read_text()
    elif os.access(java := home / "bin/java", os.X_OK):
        said = subprocess.run(
            [java, "-version"], capture_output=True, text=True, check=False
        ).stderr
    else:
        return None
    version = re.search(r'(?:JAVA_VERSION=|version )"(?:1\.)?(\d+)', said)
    return int(version[1]) if version else None


if __name__ == "__main__":
    print(find_java())
