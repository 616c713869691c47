"""The interface for a class of your own that is kept in step with a profile's documents. See docs/extending.md."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Update:
    """An addition or a change."""

    id: str  # stays the same while the page has the same address, in whatever index
    document: dict[str, Any]
    is_new: bool  # the sink has acknowledged no earlier version


@dataclass(frozen=True)
class Deletion:
    """A document that has left the index."""

    id: str
    url: str  # where the page was crawled


class Sink(ABC):
    """It is made with the profile's options as keyword arguments, and is made, called and closed on one thread.

    Returning acknowledges a batch, so it must be stored by then. A batch that was not acknowledged comes again.
    """

    @abstractmethod
    def save(self, updates: Sequence[Update]) -> None:
        """Stores each document under its id, replacing what is there."""

    @abstractmethod
    def delete(self, deletions: Sequence[Deletion]) -> None:
        """Removes what is stored under each id, which may be nothing."""

    def close(self) -> None:  # noqa: B027 (it is optional)
        """Called last, also after a failure."""
