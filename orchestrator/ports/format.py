"""A kind of file. Its plug-in is a function, registered under each ending that it reads, and runs in a worker."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orchestrator.text.passages import Block


@dataclass(frozen=True, slots=True)
class RawFile:
    """What a format is handed."""

    data: bytes
    name: str = ""
    content_type: str = ""
    web: bool = False
    """It came from a web site, so its menus and footers are to be left out."""


@dataclass(frozen=True, slots=True)
class Parsed:
    """What a format gives back. The blocks are cut into passages by the same rules for all."""

    blocks: Sequence[Block]
    title: str = ""
    date: datetime.date | None = None
    """From its own text or metadata, and never the day that it was copied."""
    notes: Sequence[str] = ()
    """What was not read, each with the reason and the remedy: "page 3 is a scan; install ... to read it"."""

    def __post_init__(self) -> None:
        if isinstance(self.blocks, Sequence) and not all(isinstance(block, Block) for block in self.blocks):
            raise TypeError("blocks must be of the class Block")


FormatPlugin = Callable[[RawFile], Parsed]
"""Raises `Unreadable`, with the reason and the remedy."""
