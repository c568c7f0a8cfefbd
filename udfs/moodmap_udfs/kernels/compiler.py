"""Compile a kernel when it is first called, and keep its machine code for later processes."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar, cast, get_args

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import UserProvidedCacheLocator

_Number = TypeVar("_Number", bound=np.generic)
_Array = np.ndarray[Any, np.dtype[_Number]]  # what numpy's own NDArray is made of varies by version

Flags = _Array[np.bool_]
Octets = _Array[np.uint8]
Signs = _Array[np.int8]
Ints = _Array[np.int32]
Longs = _Array[np.int64]
Hashes = _Array[np.uint64]
Floats = _Array[np.float32]
Sums = np.ndarray  # of float32, which a kernel changes in place

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls.

    Each argument is converted to its annotated type, so that one compilation serves every call.
    """
    compiled = _compile(function)
    kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
    converters = list(map(_converter, kinds))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*[convert(a) for convert, a in zip(converters, arguments, strict=True)])

    return cast(_Function, call)


def step(function: _Function) -> _Function:
    """Compile a function that kernels call. It may not make an array, or return one."""
    # Passing its arrays, or counting the references to them, would take longer than its work.
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(_Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


def _compile(function: Callable) -> Callable:
    usual = numba.config.CACHE_LOCATOR_CLASSES  # the user's own code may rely on it
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_Locator.__name__}"
    try:
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return numba.njit(cache=bool(cache_folder()), **options)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


class _Locator(UserProvidedCacheLocator):
    """numba would go by the install's path, which a cluster makes anew for each job."""

    @classmethod
    def from_function(cls, function: Callable, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> None:
        """The folder's name stands for the source."""


def _converter(kind: Any) -> Callable[[Any], Any]:
    if not get_args(kind):
        return kind if kind in (int, float, bool) else lambda value: value
    [dtype] = get_args(get_args(kind)[1])

    def as_array(value: Any) -> np.ndarray:
        array = np.ascontiguousarray(value, dtype).view()
        array.flags.writeable = False  # as Arrow's are
        return array

    return as_array


@cache
def cache_folder() -> Path | None:
    """Find a place for machine code. Without one, each process compiles for itself."""
    for place in _places():
        with suppress(OSError):
            (folder := place / _build_name()).mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


def has_compiled() -> bool:
    """Whether an earlier process has left machine code for this one."""
    folder = cache_folder()
    return bool(folder and any(folder.rglob("*.nbc")))


def _places() -> Iterator[Path]:
    if chosen := numba.config.CACHE_DIR:
        yield Path(chosen)
    yield Path(__file__).with_name("__pycache__")
    with suppress(RuntimeError):  # there is no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "moodmap")
    with suppress(OSError):
        private = Path(tempfile.gettempdir(), f"moodmap-{os.getuid()}")
        private.mkdir(0o700, exist_ok=True)
        # We run what is in it, so nobody else may have made it, or be able to write there.
        if (found := private.lstat()).st_uid == os.getuid() and not found.st_mode & 0o077:
            yield private


def _build_name() -> str:
    """Nodes may share the folder, and numba would miss a change in a file that a kernel calls."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    chosen = numba.config.CPU_NAME, numba.config.CPU_FEATURES, numba.config.BOUNDSCHECK
    digest = hashlib.sha256(repr((numba.__version__, processor, chosen)).encode())
    for file in sorted(resources.files(__package__).iterdir(), key=lambda file: file.name):
        digest.update(file.read_bytes() if file.name.endswith(".py") else b"")
    return f"kernels-{digest.hexdigest()[:16]}"
