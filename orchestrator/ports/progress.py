"""How slow preparation (indexing, downloads) tells a front door how far it is."""

from typing import Literal, Protocol

Unit = Literal["files", "bytes", "passages", "pages", "tokens"]


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int | None, unit: Unit = "files") -> None:
        """May be called from any thread. A task is over when `done` reaches `total`."""


def silent(task: str, done: int, total: int | None, unit: Unit = "files") -> None:
    """Progress that nobody watches."""
