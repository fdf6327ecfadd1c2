"""Make retrieved text harmless to show, and the phrases that every form of an answer shares."""

import re
from typing import TYPE_CHECKING

from orchestrator.text.wording import count

if TYPE_CHECKING:
    from orchestrator.model.result import Claim, RunResult

# Control characters drive a terminal; direction marks and tag characters make text read as what it is not.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_TERMINAL_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,32}[ -/]{0,4}[@-~]")

HEADLINES = {
    "thin": "The evidence is thin: this may not answer the question.",
    "no_evidence": "No answer was found.",
    "paused": "The run is paused.",
}


def inert(text: str) -> str:
    """The same words, with nothing that a terminal would obey. Line breaks and tabs stay."""
    return UNSAFE.sub("", _TERMINAL_SEQUENCE.sub("", text))


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(inert(text).split())
    return line if width is None or len(line) <= width else f"{line[: width - 1]}…"


def is_link(url: str) -> bool:
    """Only these become links. A `file:` address comes from the user's own folder: no stranger's reaches an answer."""
    return url.lower().startswith(("http://", "https://", "file:///"))


def is_bare_quote(claim: "Claim") -> bool:
    """An extractive claim is its own quote, so it is shown once."""
    return all(one_line(citation.quote) == one_line(claim.text) for citation in claim.citations)


def footer(result: "RunResult") -> str:
    usage = result.usage
    parts = [
        result.status.replace("_", " "),
        count(result.rounds, "round"),
        f"{result.judge} judge",
        f"{usage.seconds:.1f} s",
        count(usage.tokens, "token") if usage.tokens else "",
        f"${usage.usd:.4f}" if usage.usd else "",
        f"run {result.run_id}",
    ]
    return " · ".join(filter(None, parts))
