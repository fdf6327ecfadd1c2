"""A reply that comes as server-sent events, put together into what it would have been in one piece."""

import json
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from adapters.chat.completions import mapping_in, text_in
from adapters.http.client import Reply
from adapters.http.credentials import scrub

_BROKEN = {"error": {"code": 502, "message": "the stream ended before the reply did"}}


class Stream:
    """Feed it the body as it comes. A server that ignores `stream` sends plain JSON, which is left as it is."""

    def __init__(self) -> None:
        self.characters = 0
        """That the model wrote, with its reasoning."""
        self.ended = False
        self._line = bytearray()
        self._is_events: bool | None = None
        self._parts: dict[str, list[str]] = {"content": [], "refusal": []}
        self._finish: object = None
        self._body: dict[str, Any] = {}

    def feed(self, data: bytes) -> bool:
        """Whether it showed the model at work. White space, comments and empty events only keep a line open."""
        if self._is_events is None and (start := data.lstrip(b"\xef\xbb\xbf \t\r\n")):
            self._is_events, data = start[:1] in b"deir:", start
        if not self._is_events:
            return bool(data.strip())
        before = self.characters
        *whole, rest = data.split(b"\n")
        for line in whole:
            self._take(bytes(self._line + line))
            self._line.clear()
        self._line += rest
        return self.characters > before

    def whole(self, reply: Reply) -> Reply:
        self._take(bytes(self._line))
        self._line.clear()
        if not self._body and not self.ended:
            return reply
        message = {name: "".join(parts) for name, parts in self._parts.items()}
        # An echoed key may have been split between events, where the HTTP layer could not see it.
        message["content"] = scrub(message["content"], tuple(key for key in reply.secrets if len(key) >= 12))
        body = self._body | {"choices": [{"message": message, "finish_reason": self._finish}]}
        return replace(reply, body=json.dumps(body if self.ended else _BROKEN).encode())

    def _take(self, line: bytes) -> None:
        field, _, data = line.strip().partition(b":")
        if field != b"data":
            return
        if data.strip() == b"[DONE]":
            self.ended = True
            return
        try:
            event = mapping_in(from_json(data))
        except ValueError:
            return
        choice = mapping_in(event.get("choices"))
        delta = mapping_in(choice.get("delta"))
        error = event.get("error") or choice.get("error")
        self._body |= {"choices": []} | {name: event[name] for name in ("model", "usage") if event.get(name)}
        self._body |= {"error": error} if error else {}
        self._finish = choice.get("finish_reason") or self._finish
        self.ended = self.ended or bool(error or self._finish)
        for name in ("content", "refusal", "reasoning", "reasoning_content"):
            self.characters += len(text := text_in(delta.get(name)))
            self._parts.get(name, []).append(text)
