"""Take flagged text out of a run's events, before any form of them is shown.

An audit is often read by a model, which is the very reader that flagged text was written for. Each withheld address
and passage gets a name of its own, the same wherever it stands, so that the events still fit together.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from orchestrator.machine import IllegalEvent, evolve
from orchestrator.model import events as ev
from orchestrator.model.state import State
from orchestrator.text.urls import canonical, host_of
from research.audit.text_match import TextMatch

WITHHELD = "[withheld]"
_WORDS_OF_A_RESULT = ("id", "title", "snippet", "where", "anchor", "publisher")


class Withholder:
    def __init__(self, entries: Sequence[ev.Entry]) -> None:
        self._addresses: dict[str, str] = {}
        self._passages: dict[str, str] = {}
        self._by_page: dict[str, list[str]] = {}
        self._maybe_sent: list[str] = []
        """What was flagged, and may have been sent to a judge first."""
        self._own: set[str] = set()
        """The question and queries, which a planted text may well repeat."""
        self._learn([entry.event for entry in entries])
        self._sent = TextMatch(self._maybe_sent)

    def entries(self, entries: Sequence[ev.Entry]) -> list[ev.Entry]:
        if not self._addresses and not self._passages:
            return list(entries)
        return [entry if isinstance(entry.event, ev.RunStarted) else rewritten(entry, self._value) for entry in entries]

    def address(self, url: str) -> str:
        return self._addresses.get(url) or self._addresses.get(canonical(url), url)

    def body(self, body: str) -> str:
        """A request holds text masked and cut, so there it is known by likeness."""
        if not self._sent:
            return body
        try:
            sent = json.loads(body)
        except ValueError:
            return WITHHELD if self._resembles(body) else body
        shown = self._in_body(sent)
        return body if shown == sent else json.dumps(shown, ensure_ascii=False)

    def _learn(self, events: Sequence[ev.Event]) -> None:
        results = [result for event in events if isinstance(event, ev.Searched) for result in event.results]
        banned = [(result.key, result.url) for result in results if result.flag]
        for event in events:
            match event:
                case ev.RunStarted():
                    self._own.add(event.settings.question)
                case ev.RoundStarted():
                    self._own.update(search.query.text for search in event.searches)
                case ev.Screened() | ev.Selected():
                    banned += [(flag.key, flag.url) for flag in event.flagged]
                case ev.PageRead():
                    for flag in event.flagged:
                        self._name_passage(flag)
        for key, url in banned:
            name = self._addresses.get(key) or f"withheld://{host_of(url)}/{len({*self._addresses.values()}) + 1}"
            self._addresses |= dict.fromkeys((key, url, canonical(url)), name)
        for result in results:
            if result.key in self._addresses:
                self._addresses[result.url] = self._addresses[result.key]
                self._maybe_sent.append(f"{result.title}{result.url}{result.snippet}")
        if any(isinstance(event, ev.Assessed) and event.verdict.flagged for event in events):
            for flag in _flagged_by_the_judge(events):
                self._name_passage(flag)
                self._maybe_sent.append(flag.text)

    def _name_passage(self, flag: ev.Flag) -> None:
        self._passages.setdefault(flag.text, f"[withheld passage {len(self._passages) + 1}]")
        self._by_page.setdefault(flag.key, []).append(flag.text)

    def _value(self, value: Any, field: str = "") -> Any:
        match value:
            case list():
                return [self._value(item, field) for item in value]
            case {"method": _, "url": url, "body": body}:
                return value | {"url": self.address(url), "body": self.body(body)}
            case dict():
                return {self._addresses.get(k, k): self._value(v, k) for k, v in self._blanked(value).items()}
            case str() if field in ("gaps", "message", "reason", "note") and "://" in value:
                return re.sub(r"\w+://\S*[^\s:.,;]", lambda found: self.address(found[0]), value)
            case str():
                return self._addresses.get(value, value)
        return value

    def _blanked(self, item: dict[str, Any]) -> dict[str, Any]:
        """A result, page or passage, less its words if it was flagged. A heading may be what was flagged."""
        if isinstance(item.get("key"), str) and item["key"] in self._addresses:
            words = {name: WITHHELD for name in _WORDS_OF_A_RESULT if item.get(name)}
            return item | words | ({"passages": []} if "snippet" in item else {})
        if "where" in item and item.get("text") in self._passages:
            return item | {"text": self._passages[item["text"]]} | _unplaced(item)
        if item.get("snippet") and _cut_from(item["snippet"], self._by_page.get(item["key"], [])):
            return item | {"snippet": WITHHELD} | _unplaced(item)
        return item

    def _in_body(self, value: Any) -> Any:
        match value:
            case list():
                return [self._in_body(item) for item in value]
            case dict():
                return {name: self._in_body(item) for name, item in value.items()}
            case str() if value.startswith('{"'):  # a chat message holds the task as JSON
                return self.body(value)
            case str() if self._resembles(value):
                return WITHHELD
        return value

    def _resembles(self, text: str) -> bool:
        return text not in self._own and text in self._sent


def withheld(entries: Sequence[ev.Entry]) -> list[ev.Entry]:
    return Withholder(entries).entries(entries)


def rewritten(entry: ev.Entry, change: Callable[[Any], Any]) -> ev.Entry:
    """The entry, with `change` applied to its event as plain JSON values."""
    data = entry.event.model_dump(mode="json")
    changed = change(data)
    return entry if changed == data else replace(entry, event=entry.event.model_validate(changed))


def _flagged_by_the_judge(events: Sequence[ev.Event]) -> list[ev.Flag]:
    """A verdict names evidence by id, and only folding tells which text that is."""
    state = State()
    with suppress(IllegalEvent, LookupError, AssertionError):  # `--verify` is for telling what is wrong with it
        for event in events:
            state = evolve(state, event)
    return [flag for flag in state.dropped if flag.by != "local"]


def _unplaced(item: dict[str, Any]) -> dict[str, str]:
    return {name: "" for name in ("where", "anchor") if name in item}


def _cut_from(snippet: str, passages: list[str]) -> bool:
    """An engine may have taken its snippet from the very passage that is flagged once the page is read."""
    return bool(passages) and snippet in TextMatch(passages)
