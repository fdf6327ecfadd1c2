"""A recheck as lines of text."""

from collections.abc import Iterator

from orchestrator.model.events import Rechecked
from research.audit import phrases
from research.audit.lines import Line, Tone


def recheck_lines(rechecked: Rechecked) -> Iterator[Line]:
    tones: dict[str, Tone] = {"there": "good", "gone": "bad", "unreachable": "warn", "snippet": "dim"}
    apart = False
    for quote in sorted(rechecked.quotes, key=lambda quote: quote.state == "snippet"):
        if quote.state == "snippet" and not apart:
            apart = True
            yield Line("From the snippet of a page that never opened; these do not count:", tone="title")
        label = f"{'snippet' if apart else phrases.QUOTE_STATES[quote.state]:13}"
        yield Line(f"[{quote.source}] “{quote.quote}”", tone=tones[quote.state], label=label)
        yield Line(": ".join(filter(None, (phrases.place(quote.url), quote.reason))), tone="dim", label=" " * 13)
        yield Line()
    yield Line(f"Rechecked: {phrases.tally(rechecked)}. The answer stays as it was given.", tone="title")
