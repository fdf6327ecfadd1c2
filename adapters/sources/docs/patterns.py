"""`include` and `exclude`: which of a collection's paths a source holds."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence

from orchestrator.ports.index import WHOLE, Scope

LEFT_OUT = "left out by include or exclude"


class Patterns:
    """As in .gitignore, but letter case does not count: a share holds `a.pdf` beside `B.PDF`."""

    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._include, self._exclude = ([_plain(pattern) for pattern in each] for each in (include, exclude))
        self._includes, self._excludes = _matcher(self._include), _matcher(self._exclude)
        self.scope = Scope(json.dumps([self._include, self._exclude]), self.holds) if include or exclude else WHOLE

    def holds(self, path: str) -> bool:
        path = _plain(path)
        return (not self._include or self._includes(path)) and not self._excludes(path)

    def excludes(self, path: str) -> bool:
        return self._excludes(_plain(path))

    def reach(self, folder: str) -> bool:
        """Whether they may hold anything in or below this folder, which ends in a slash."""
        folder = _plain(folder)
        if self._excludes(folder) and not any(pattern.startswith("!") for pattern in self._exclude):
            return False
        # A pattern with a slash before its end is tied to the top, so it matches only what starts as it does.
        starts = (re.split(r"[*?[\\]", p)[0].lstrip("/") if "/" in p[:-1] else "" for p in self._include or [""])
        return any(start.startswith(folder) or folder.startswith(start) for start in starts)


def literal(name: str) -> str:
    """As part of a pattern that matches this name and no other."""
    return re.sub(r"[][*?!#\\]", r"\\\g<0>", name)


def checked(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        if re.search(r"\\\w|^[A-Za-z]:/|^\.\./", pattern):
            raise ValueError(f"'{pattern}' should start inside the folder and use forward slashes, as in hr/*.pdf")
        if re.search(r"[,;]\s*\*|\{.*,.*\}", pattern):
            raise ValueError(f"""'{pattern}' is several patterns in one; write a list, as in ["*.pdf", "*.docx"]""")
        try:
            _matcher([pattern])
        except (ValueError, re.error):
            raise ValueError(f"'{pattern}' is not a pattern as in .gitignore") from None
    return patterns


def _plain(text: str) -> str:
    """macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", text[1:] if text.startswith("./") else text).lower()


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file
