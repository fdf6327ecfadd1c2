"""What a server sent back, or why it sent nothing."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from adapters.http.credentials import scrub
from orchestrator.errors import BadReply

MAX_MESSAGE = 300
_MESSAGE_KEYS = ("error", "message", "detail", "info", "msg", "error_description", "errors", "title", "code")
_ESCAPES = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."


class NoReply(Exception):
    """One request came to nothing. The message is the reason alone."""

    def __init__(self, reason: str, *, may_pass: bool, reached: bool = False) -> None:
        super().__init__(reason)
        self.may_pass = may_pass
        self.reached = reached
        """The server may have done the work, and charged for it."""


class TooLarge(NoReply):
    def __init__(self, max_bytes: int) -> None:
        size = f"{max_bytes / 1e6:g} MB" if max_bytes >= 1e6 else f"{max_bytes:,} bytes"
        super().__init__(f"too large: over the limit of {size}", may_pass=False, reached=True)


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Names match in any letter case."""
    body: bytes = field(repr=False)
    url: str
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """The credentials that the request carried."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def no_store(self) -> bool:
        """The server forbids keeping a copy."""
        return "no-store" in self.headers.get("cache-control", "").lower()

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        """Raises `BadReply` for anything but JSON nested at most 200 deep."""
        # An engine that cuts a snippet inside an emoji leaves half a surrogate pair, which no store can hold.
        text = re.sub(_ESCAPES, lambda escape: escape[1] or "\ufffd", self.text)
        try:
            return from_json(text)
        except ValueError as error:
            if "recursion" in str(error):
                raise BadReply("the reply is JSON nested too deeply to read") from None
            raise BadReply(f"the reply is not JSON: {self._short(_without_markup(text)) or 'it is empty'}") from None

    @property
    def message(self) -> str:
        """The service's own words for what went wrong: one short line, free of credentials."""
        try:
            return self._short(_words(self.json()) or self.text)
        except BadReply:
            return self._short(_without_markup(self.text))

    @property
    def summary(self) -> str:
        """The status and the message, to end a sentence with."""
        status = f"HTTP {self.status}{' (rate limit)' if self.status == 429 else ''}"
        return f"{status}: {message}" if (message := self.message) else status

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks to be left alone for."""
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            with suppress(ValueError):
                if (seconds := float(self.headers.get(name, "")) * unit) >= 0:
                    return seconds
        from email.utils import mktime_tz, parsedate_tz

        with suppress(ValueError, OverflowError):
            if date := parsedate_tz(self.headers.get("retry-after", "")):
                return max(0.0, mktime_tz(date) - time.time())
        return None

    def _short(self, text: str) -> str:
        line = " ".join(scrub(text, self.secrets).split())  # before the cut, which could leave half a secret
        line = "".join(filter(str.isprintable, line[: MAX_MESSAGE + 1]))
        return line if len(line) <= MAX_MESSAGE else f"{line[: MAX_MESSAGE - 1]}…"


def _words(value: object) -> str:
    """Services nest their message under much the same few keys."""
    if isinstance(value, dict):
        words = next(filter(None, (_words(value.get(key)) for key in _MESSAGE_KEYS)), "")
        place = value.get("loc")  # a validation error says which field it means
        return f"{'.'.join(map(str, place))}: {words}" if words and isinstance(place, list) else words
    if isinstance(value, list):
        return "; ".join(filter(None, map(_words, value[:3])))
    return value if isinstance(value, str) else ""


def _without_markup(text: str) -> str:
    if not text.lstrip().startswith("<"):
        return text
    return re.sub(r"(?is)<(script|style)\b.*?(</\1>|\Z)|<[^<>]*>", " ", text[:20_000])
