"""Make text harmless to show or to paste in a shell, and the phrases that every form of an answer shares."""

import re
import shlex
import sys
from typing import TYPE_CHECKING

from orchestrator.text.wording import count

if TYPE_CHECKING:
    from orchestrator.model.result import Citation, Claim, RunResult, Source

# Control characters drive a terminal; direction marks and tag characters make text read as what it is not.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_TERMINAL_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,32}[ -/]{0,4}[@-~]")

GAPS = "Gaps and cautions"
RETRACTED = "RETRACTED"
NOT_FOUND = "What could not be found"
DISAGREE = "The sources disagree."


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
    said = one_line(claim.text).strip("… ")
    return claim.kind == "stated" and all(one_line(citation.quote).strip("… ") == said for citation in claim.citations)


def headline(result: "RunResult") -> str:
    """What must be known before the rest is read. An answer needs none."""
    if result.sections and result.status == "thin":
        answered, what = sum(s.status == "answered" for s in result.sections), "section" if result.is_report else "part"
        return f"{answered} of {count(len(result.sections), what)} found a sure answer."
    retracted = {source.n for source in result.sources if source.retracted}
    match result.status:
        case "thin" if any({cite.source for cite in claim.citations} <= retracted for claim in result.claims[:1]):
            return "No sure answer was found. What follows comes from a retracted paper."
        case "thin" if result.short_answer or result.conflicts or not all(map(is_bare_quote, result.claims)):
            return "No sure answer was found. What follows may not answer the question."
        case "thin":
            return f"No answer was found. The nearest {'passages' if len(result.claims) > 1 else 'passage'}:"
        case "no_evidence":
            return "No answer was found."
        case "paused":
            return "The run is paused."
    return ""


def read_as(result: "RunResult") -> str:
    return f"Read as: {one_line(result.read_as)}" if result.read_as else ""


def confidence(result: "RunResult") -> str:
    if result.confidence is None:
        return ""
    share = min(max(round(100 * result.confidence), 1), 99)
    meaning = "the answer is right" if result.status == "answered" else "these passages hold the answer"
    return f"Confidence: {share}%, the estimated chance that {meaning}."


def place(result: "RunResult", citation: "Citation") -> str:
    """Where a quote stands. Where sources disagree, its date stands by it too. So does a retraction."""
    disputed = any(citation.source in conflict.sources for conflict in result.conflicts)
    date = next((source.date for source in result.sources if disputed and source.n == citation.source), None)
    retracted = any(source.retracted for source in result.sources if source.n == citation.source)
    said = (one_line(citation.where), date if date and date not in citation.where else "", retracted and RETRACTED)
    return " · ".join(part for part in said if part)


def notes(source: "Source") -> list[str]:
    """What is said of a source after its title."""
    said = (
        source.retracted and RETRACTED,
        f"{source.authors[0]} et al." if source.authors[3:] else ", ".join(source.authors),
        source.publisher,
        source.date,
        source.undated and "undated",
        source.doi and f"doi:{source.doi}",
        source.abstract_only and "abstract only",
        not source.read and "not opened: snippet only",
    )
    return [one_line(note) for note in said if note]


def footer(result: "RunResult") -> str:
    usage = result.usage
    parts = [
        result.status.replace("_", " "),
        count(len(result.sections), "section") if result.is_report else count(result.rounds, "round"),
        f"{result.judge} judge",
        f"{usage.seconds:.1f} s",
        count(usage.tokens, "token") if usage.tokens else "",
        f"${usage.usd:.4f}" if usage.usd else "",
        f"run {result.run_id}",
    ]
    return " · ".join(filter(None, parts))


def for_shell(word: str) -> str:
    return f'"{word}"' if sys.platform == "win32" else shlex.quote(word)  # cmd.exe knows no single quotes
