"""Source code, settings and logs, kept as they are written and cited by line.

Indentation gives the outline in every language, so nothing is parsed: comments stay, and so does a template that is
not yet valid YAML.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from adapters.formats.decoding import text_of
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.packing import USUAL_PASSAGE
from orchestrator.text.passages import Block, shorten

_WHOLE = 1400
"""A function or a setting up to this size is not divided."""
_MAX_DEPTH = 12
_REMARK = re.compile(r"#|//|/\*|\*|--|;|@|<!--")
"""A comment or a decorator, which belongs to what follows."""
_GOES_ON = re.compile(r"[\]}){]|</|(?:end|else|elif|except|finally|catch|fi|done|esac)\b")
_SECTION = re.compile(r"\[\[?[^\[\]]+\]\]?\s*(?:[#;].*)?")
_Span = tuple[int, int, tuple[str, ...]]


def read(file: RawFile) -> Parsed:
    return Parsed(read_code(text_of(file)))


def read_code(text: str) -> list[Block]:
    lines = _lines(text)
    if sum(len(line) for line in lines if len(line) > 2000) > max(len(text) / 2, 10_000):
        raise Unreadable("it is minified or generated code")
    return _Outline(lines).blocks()


def read_settings(file: RawFile) -> Parsed:
    """INI and TOML, where a line in brackets heads what follows with no indentation."""
    return Parsed(_Outline(_lines(text_of(file)), sections=True).blocks())


def read_log(file: RawFile) -> Parsed:
    """Each entry can be quoted alone. What is indented under it, such as a stack trace, goes with it."""
    outline = _Outline(_lines(text_of(file)))
    return Parsed(
        [
            Block(entry, "code" if "\n" in entry else "text", place=block.place)
            for block in outline.blocks()
            for entry in re.split(r"\n+(?=\S)", block.text)
        ]
    )


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n")]


class _Outline:
    def __init__(self, lines: Sequence[str], *, sections: bool = False) -> None:
        self._lines = lines
        self._sections = sections
        self._ends = [0, *accumulate(len(line) + 1 for line in lines)]
        self._indents = [len(line) - len(line.lstrip()) for line in lines]

    def blocks(self) -> list[Block]:
        spans: list[_Span] = []
        for start, end, path in self._divide(0, len(self._lines), ()):
            if spans and spans[-1][2] == path and self._size(spans[-1][0], end) <= USUAL_PASSAGE:
                start = spans.pop()[0]
            spans.append((start, end, path))
        return [self._block(*span) for span in spans if any(self._lines[span[0] : span[1]])]

    def _block(self, start: int, end: int, path: tuple[str, ...]) -> Block:
        filled = [at for at in range(start, end) if self._lines[at]]
        first, last = filled[0] + 1, filled[-1] + 1
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        return Block("\n".join(self._lines[first - 1 : last]), "code", place=" > ".join((lines, *path[-3:])))

    def _size(self, start: int, end: int) -> int:
        return self._ends[end] - self._ends[start]

    def _divide(self, start: int, end: int, path: tuple[str, ...]) -> Iterator[_Span]:
        for first, last in pairwise([*self._starts(start, end, bool(path)), end]):
            head = next((at for at in range(first, last) if self._says_something(at)), last)
            if self._size(first, last) <= _WHOLE:
                yield first, last, path
            elif head >= last - 1 or len(path) >= _MAX_DEPTH:
                yield from ((at, at + 1, path) for at in range(first, last))
            else:
                inner = (*path, shorten(self._lines[head].rstrip(" :{(["), 60))
                yield from ((at, at + 1, inner) for at in range(first, head + 1))
                yield from self._divide(head + 1, last, inner)

    def _starts(self, start: int, end: int, within: bool) -> list[int]:
        """Of the outermost statements, each with the remarks above it."""
        heads = [at for at in range(start, end) if self._says_something(at)]
        if self._sections and not within and any(_SECTION.fullmatch(self._lines[at]) for at in heads):
            heads = [at for at in heads if _SECTION.fullmatch(self._lines[at])]
        margin = min((self._indents[at] for at in heads), default=0)
        starts = [start]
        for at in heads:
            if self._indents[at] == margin:
                while at > start and self._lines[at - 1] and _REMARK.match(self._lines[at - 1].lstrip()):
                    at -= 1
                starts += [at] * (at > starts[-1])
        return starts

    def _says_something(self, at: int) -> bool:
        line = self._lines[at].lstrip()
        return bool(line) and not _REMARK.match(line) and not _GOES_ON.match(line)
