"""All that Jev is told. Every text is masked before it is cut, or half an address could slip past the mask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from orchestrator.masking import credentials_in, holds_credential, mask, mask_repeats
from orchestrator.model.values import Evidence, Query, Result
from orchestrator.policy.rules import MAX_CANDIDATES
from orchestrator.ports.judge import Brief
from orchestrator.text.terms import coverage, rarity, sentences, stems, terms

RESULT_CHARS = 900
QUESTION_CHARS = 1500
QUERY_CHARS = 300
MAX_TRIED = 20

_CUT = " … "
_NEARLY_WHOLE = 0.95
_SMALLEST_EXCERPT = 120


@dataclass(frozen=True, slots=True)
class Shown:
    """What Jev sees of one result."""

    text: str
    clipped: bool = False
    unvetted: tuple[str, ...] = ()
    """The evidence in it that Jev has yet to assess for injection."""
    whole: frozenset[str] = frozenset()
    """The evidence that is in it whole, or nearly so."""


def state(brief: Brief, today: str) -> dict[str, object]:
    """What both requests share. With no date, Jev ranks a question about "last week" wrongly."""
    tried = [query.text for query in brief.tried[:MAX_TRIED] if not holds_credential(query.text)]
    return {
        "today": today,
        "question": _both_ends(mask(brief.question), QUESTION_CHARS),
        "queries_tried": [_both_ends(mask(text), QUERY_CHARS) for text in tried],
    }


def options(candidates: Sequence[Query]) -> dict[str, str]:
    """The candidates by name. The name holds the position, so one that is withheld shifts no other."""
    return {
        f"q{position}": _both_ends(mask(query.text), QUERY_CHARS)
        for position, query in enumerate(candidates[:MAX_CANDIDATES])
        if not holds_credential(query.text)
    }


def snippet(result: Result) -> Shown | None:
    """A result as it was listed, or None when it has no text."""
    masked = _mask_for(result.title, result.url, result.snippet)
    heading, body = _heading(result.title, result.url, masked), masked(result.snippet.strip())
    text = _snippet(heading, body, RESULT_CHARS)
    return Shown(text, clipped=text != _lines(*heading, body)) if text else None


def excerpt(pieces: Sequence[Evidence], question: str, room: int) -> Shown | None:
    """The best of one result's evidence, which comes best first, or None when it has no text."""
    masked = _mask_for(pieces[0].title, pieces[0].url, *(piece.text for piece in pieces))
    heading = _heading(pieces[0].title, pieces[0].url, masked)
    text = _lines(*_shortened(heading, room))
    unvetted, whole = [], set()
    for position, piece in enumerate(pieces):
        body, left = masked(piece.text.strip()), room - len(text) - 1
        if position and left < min(len(body), _SMALLEST_EXCERPT):
            continue
        if not position and not piece.read:
            text = _snippet(heading, body, room)  # the same words as when it was ranked
            seen = len(body) if text.endswith(body) else left
        else:
            part = _best_part(body, f"{question} {piece.query.text if piece.query else ''}", left)
            text, seen = _lines(text, part), len(part)
        if seen >= _NEARLY_WHOLE * len(body):
            whole.add(piece.id)
        if not piece.vetted:
            unvetted.append(piece.id)
    return Shown(text, unvetted=tuple(unvetted), whole=frozenset(whole)) if text else None


def _mask_for(*texts: str) -> Callable[[str], str]:
    """A password that one of a result's texts gives away is masked in all of them, labelled or not."""
    secrets = credentials_in("\n".join(texts))
    return lambda text: mask_repeats(mask(text), secrets)


def _heading(title: str, url: str, masked: Callable[[str], str]) -> tuple[str, str]:
    """Title and address. A local address stays here, and so does a title that is only the file's name."""
    title, url = title.strip(), url.strip()
    if url.lower().startswith(("http://", "https://")):
        return masked(title), masked(url)
    path = unquote(url.partition("#")[0])
    repeats = title in (url, PurePosixPath(path).stem) or f"/{path}".endswith(f"/{title}")
    return "" if repeats else masked(title), ""


def _snippet(heading: tuple[str, str], body: str, room: int) -> str:
    if len(whole := _lines(*heading, body)) <= room:
        return whole
    top = _lines(*_shortened(heading, room, spare=max(0, room * 2 // 3 - len(body) - 2)))
    return _lines(top, _both_ends(body, room - len(top) - bool(top)))


def _shortened(heading: tuple[str, str], room: int, spare: int = 0) -> list[str]:
    """Title and address may take a third of the room, and what a short text leaves."""
    return [_both_ends(part, room // 6 + spare // 2) for part in heading]


def _both_ends(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    end = (room - len(_CUT)) // 2
    return f"{text[: room - len(_CUT) - end]}{_CUT}{text[len(text) - end :]}"


def _best_part(text: str, asked: str, room: int) -> str:
    """The stretch that starts with a sentence and holds most of what is asked."""
    if len(text) <= room:
        return text
    width = room - 2  # a mark at each end
    last = len(text) - width
    starts = sorted({0, last, *(start for start, _ in sentences(text) if start < last)})
    held = [stems(text[start : start + width]) for start in starts]
    weights = rarity(terms(asked), held)
    fits = [coverage(weights, words) for words in held]
    top = max(fits)
    # Of equally good stretches the middle one, since the answer may stand on either side of the matching words.
    best = [start for start, fit in zip(starts, fits, strict=True) if fit == top]
    start = best[len(best) // 2] if best[0] else 0
    return f"{'…' * (start > 0)}{text[start : start + width]}{'…' * (start < last)}"


def _lines(*parts: str) -> str:
    return "\n".join(part for part in parts if part)
