"""Machine code is kept wherever it safely can be, and a kernel runs even where it cannot."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from moodmap_udfs import kernels
from moodmap_udfs.kernels.sequences import add_rows

PROGRAM = """
from moodmap_udfs.kernels import compiler, hashes
import numba, numpy as np
compiled = []
with numba.core.event.install_timer("numba:compile", compiled.append):
    for kind in (np.int32, np.int64):
        print(hashes.hash_strings(np.ones(2, np.uint8), np.array([0, 2], kind))[0])
print(bool(compiled), compiler.cache_folder())
"""


@pytest.fixture
def run_installed(tmp_path):
    """Run a kernel from a copy that cannot keep a cache, for a user without a home."""
    copy = tmp_path / "site/moodmap_udfs/kernels"
    shutil.copytree(
        Path(kernels.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in a folder's place stops even root.
    for blocked in (copy / "__pycache__", copy.parent / "__init__.py", tmp_path / "home"):
        blocked.touch()
    (tmp_path / "temporary").mkdir()
    places = {"PYTHONPATH": "site", "HOME": "home", "TMPDIR": "temporary"}

    def run(**more):
        settings = {name: str(tmp_path / place) for name, place in places.items()} | more
        output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=settings, text=True)
        first, second, has_compiled, folder = output.split()
        assert first == second
        return has_compiled == "True", folder

    return run


def test_a_read_only_install_without_a_home_compiles_once(run_installed, tmp_path):
    has_compiled, folder = run_installed()
    assert has_compiled and Path(folder).is_relative_to(tmp_path / "temporary")
    assert run_installed() == (False, folder)


def test_an_install_that_is_unpacked_anew_elsewhere_compiles_nothing(run_installed, tmp_path):
    folder = run_installed()[1]
    moved = shutil.copytree(tmp_path / "site", tmp_path / "job-2", copy_function=shutil.copy)
    assert run_installed(PYTHONPATH=str(moved)) == (False, folder)


def test_another_processor_or_source_gets_its_own_machine_code(run_installed, tmp_path):
    folders = {run_installed()[1], run_installed(NUMBA_CPU_NAME="generic")[1]}
    with (tmp_path / "site/moodmap_udfs/kernels/lanes.py").open("a") as source:
        source.write("# changed")
    assert len({*folders, run_installed()[1]}) == 3


def test_a_folder_that_others_can_write_to_is_not_used(run_installed, tmp_path):
    (shared := tmp_path / f"temporary/moodmap-{os.getuid()}").mkdir()
    shared.chmod(0o777)
    assert run_installed() == (True, "None")
    assert not list(shared.iterdir())


@pytest.mark.parametrize("width", [3, 16])
def test_these_tests_check_every_index(width):
    sums, table = np.zeros((1, width), np.float32), np.ones((2, width))
    with pytest.raises(IndexError):
        add_rows(sums, table, [2], [0, 1], [])
