"""Load what every worker needs, in the process that they are forked from."""

import gc
import importlib

_MODULES = (
    "pandas",
    "pyarrow.parquet",
    "moodmap_udfs.annotate",
    "moodmap_udfs.analysis.in_spikes",
)


def preload() -> None:
    """Start no thread here: a forked worker would wait for it for ever."""
    for module in _MODULES:
        importlib.import_module(module)
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()  # as numba would before the first kernel runs
    gc.freeze()  # or each worker's collector would copy these pages
