"""Models on their way to the workers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from moodmap_udfs.runtime.model_files import Files

_Value_co = TypeVar("_Value_co", covariant=True)


class Broadcast(Protocol[_Value_co]):
    """A value that is sent to each worker once, such as a Spark broadcast."""

    @property
    def value(self) -> _Value_co: ...


@dataclass(frozen=True)
class BroadcastModel(Generic[_Value_co]):
    """A model on its way to the workers, each of which opens it once."""

    id: str
    files: Broadcast[Files]
    unpack: Callable[[Files], _Value_co]

    def get(self) -> _Value_co:
        # A worker outlives a job, and keeps only the latest model of each kind.
        if _opened.get(self.unpack, (None,))[0] != self.id:
            _opened[self.unpack] = self.id, self.unpack(self.files.value)
        return _opened[self.unpack][1]


_opened: dict[Callable, tuple[str, Any]] = {}
