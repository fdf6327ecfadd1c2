"""Reading the files within a file. The limits hold for all of them together, however they are nested."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import IO

from adapters.formats import endings
from adapters.formats.limits import MAX_CHARACTERS, MAX_MEMBERS, MAX_NESTING, MAX_UNPACKED_BYTES, TOO_MUCH_TEXT
from adapters.formats.parse import read
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block, shorten


class PastLimit(Unreadable):
    """It refuses the outermost file, where any other failure of a member is only noted."""


@dataclass
class _Spent:
    depth: int = 0
    files: int = 0
    bytes: int = 0


_spent: ContextVar[_Spent] = ContextVar("spent")


class Members:
    """Gathers the blocks of each, and notes on those that gave none."""

    def __init__(self, spent: _Spent) -> None:
        self.blocks: list[Block] = []
        self._notes: list[str] = []
        self._other_kinds: Counter[str] = Counter()
        self._characters = 0
        self._spent = spent

    @property
    def notes(self) -> list[str]:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self._other_kinds.most_common(10))
        return [*self._notes, *[f"it holds files of kinds that are not read ({kinds})"] * bool(kinds)]

    def wants(self, name: str) -> bool:
        if not (wanted := endings.is_read(name)):
            self._other_kinds[name.rpartition(".")[2].upper()[:10]] += 1
        return wanted

    def expect(self, *, files: int = 0, size: int = 0) -> None:
        if self._spent.files + files > MAX_MEMBERS:
            raise PastLimit(f"it holds more than {MAX_MEMBERS:,} files; unpack it into the folder")
        if self._spent.bytes + size > MAX_UNPACKED_BYTES:
            raise PastLimit(f"it unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB; unpack it into the folder")

    def unpack(self, stream: IO[bytes]) -> bytes:
        """Never more than is left, whatever size the archive states."""
        data = stream.read(MAX_UNPACKED_BYTES - self._spent.bytes + 1)
        self.expect(files=1, size=len(data))
        self._spent.files += 1
        self._spent.bytes += len(data)
        return data

    def add(self, place: str, file: RawFile) -> None:
        with self.noting(place):
            self.include(place, read(file))

    @contextmanager
    def noting(self, place: str) -> Iterator[None]:
        """One member that cannot be read stops no other."""
        try:
            yield
        except PastLimit:
            raise
        except Unreadable as error:
            self.note(place, str(error))
        except RecursionError:
            self.note(place, "it is nested too deeply")

    def include(self, place: str, parsed: Parsed) -> None:
        self._characters += sum(len(block.text) for block in parsed.blocks)
        if self._characters > MAX_CHARACTERS:
            raise PastLimit(TOO_MUCH_TEXT)
        self.blocks.append(Block("", "rule", 1))
        self.blocks += [replace(b, place=" > ".join(filter(None, (place, b.place))), anchor="") for b in parsed.blocks]
        for note in parsed.notes:
            self.note(place, note)

    def note(self, place: str, reason: str) -> None:
        self._notes.append(f"{shorten(place, 100)}: {reason}" if place else reason)


@contextmanager
def members() -> Iterator[Members]:
    token = _spent.set(spent := _spent.get(_Spent()))
    spent.depth += 1
    try:
        if spent.depth > MAX_NESTING:
            raise Unreadable(f"it is packed more than {MAX_NESTING} deep; unpack it into the folder")
        yield Members(spent)
    finally:
        spent.depth -= 1
        _spent.reset(token)
