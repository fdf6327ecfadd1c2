"""The model points at a passage, and the product finds the words."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from orchestrator.model.values import Evidence, Quote
from orchestrator.policy.extent import Extent, whole_sentences, widen
from orchestrator.quoting.quotes import locate
from orchestrator.text.spelling import UNSPACED, fold, pattern
from orchestrator.text.terms import rarity, sentences, stems, terms

MAX_QUOTES = 3
_NEARLY = 0.75
"""The share of a quote's words that must stand in the passage, in their order, for it to be mended."""
_MAX_WORDS = 400
_WHOLE = 600


def bearing_out(claim: str, pieces: Mapping[str, Evidence], question: str) -> list[Quote]:
    """The fewest sentences or rows of all these passages that hold the claim's words. The best passage is first."""
    chosen: dict[str, list[Extent]] = {}
    for name, part in _copied(claim, pieces) or _holding(claim, pieces, question):
        chosen.setdefault(name, []).append(part)
    if not chosen:  # they may be in another language
        return [
            Quote(evidence=piece.id, text=piece.text.strip()) for piece in pieces.values() if len(piece.text) <= _WHOLE
        ]
    return [
        Quote(evidence=name, text=pieces[name].text[start:end])
        for name, parts in chosen.items()
        for start, end in _readable(parts, pieces[name], question)
    ]


def _copied(claim: str, pieces: Mapping[str, Evidence]) -> list[tuple[str, Extent]]:
    places = ((name, locate(claim, piece.text)) for name, piece in pieces.items())
    return [(name, whole_sentences(pieces[name].text, place)) for name, place in places if place][:1]


def _holding(claim: str, pieces: Mapping[str, Evidence], question: str) -> list[tuple[str, Extent]]:
    parts = [(name, part) for name, piece in pieces.items() for part in sentences(piece.text)]
    held = [stems(text) | _options(text) for text in (pieces[name].text[slice(*part)] for name, part in parts)]
    asked = terms(question)
    # A claim repeats the question, and what it adds to that is the answer.
    weights = rarity([*terms(claim), *sorted(_options(claim))], held)
    left = {term: weight / 2 if term in asked else weight for term, weight in weights.items()}
    whole, chosen = sum(left.values()), list[int]()
    while parts and len(chosen) < MAX_QUOTES:
        gains = [sum(weight for term, weight in left.items() if term in words) for words in held]
        best = max(range(len(parts)), key=lambda at: (gains[at], sum(term in held[at] for term in asked)))
        gained = [term for term in left if term in held[best]]
        if chosen and gained and best + 1 not in chosen and set(asked).issuperset(gained):
            # It only names the subject, and is not what a quote goes on from.
            left = {term: weight for term, weight in left.items() if term not in gained}
            continue
        if not gained or (chosen and gains[best] < whole / 5 and not any(term[0].isdigit() for term in gained)):
            break
        chosen.append(best)
        headed = stems(f"{pieces[parts[best][0]].title}\n{pieces[parts[best][0]].where}")  # these need no quote
        left = {term: weight for term, weight in left.items() if term not in gained and term not in headed}
    return [parts[at] for at in chosen]


def _options(text: str) -> frozenset[str]:
    """One letter is no term, yet -m is not -M."""
    return frozenset(pattern(r"(?<![\w-])-[A-Za-z]\b").findall(text))


def _readable(parts: Sequence[Extent], piece: Evidence, question: str) -> list[Extent]:
    """Each with what it needs around it, in the passage's order, and neighbours as one."""
    passage, places = piece.text, list[Extent]()
    for part in sorted(parts):
        # A definition says nothing without its term.
        start, end = widen(passage, piece.kinds if piece.kinds.startswith("d") else "", part, question)
        if passage[part[1] - 1] == ":":  # it only brings in a list or a command
            end = max(end, *(stop for _, stop in sentences(passage) if stop <= part[1] + _WHOLE))
        while places and not passage[places[-1][1] : start].strip():
            first, last = places.pop()
            start, end = min(start, first), max(end, last)
        places.append((start, end))
    return places


def mended(quote: str, passage: str) -> Extent | None:
    """Where a quote stands whose case, punctuation or a few words are off, or which leaves words out."""
    word = pattern(rf"[{UNSPACED}]|(?:(?<!\w)-(?=\d))?[^\W{UNSPACED}]+(?:(?:[-'’]|(?<=\d)[.,:/](?=\d))\w+)*")
    found = list(word.finditer(passage))
    wanted = [fold(each) for each in word.findall(quote)]
    if not 2 <= len(wanted) <= _MAX_WORDS:
        return None
    matcher = SequenceMatcher(None, [fold(each[0]) for each in found], wanted, autojunk=False)
    *runs, _ = matcher.get_matching_blocks()
    if not runs or sum(run.size for run in runs) < _NEARLY * len(wanted):
        return None
    # Words at its ends that are off stand for as many of the passage's, within the same sentence.
    first, last = runs[0].a, runs[-1].a + runs[-1].size - 1
    low, high = whole_sentences(passage, (found[first].start(), found[last].end()))
    start = found[max(0, first - runs[0].b)].start()
    end = found[min(len(found) - 1, last + len(wanted) - runs[-1].b - runs[-1].size)].end()
    start, end = max(low, start), high if high - end <= 1 else end
    return (start, end) if last - first < 4 * len(wanted) else None
