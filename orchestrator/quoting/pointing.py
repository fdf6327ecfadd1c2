"""The model points at a passage, and the product finds the words."""

from difflib import SequenceMatcher

from orchestrator.policy.extent import Extent, whole_sentences, widen
from orchestrator.text.spelling import UNSPACED, fold, pattern
from orchestrator.text.terms import rarity, sentences, stems, terms

MAX_QUOTES = 3
_NEARLY = 0.75
"""The share of a quote's words that must stand in the passage, in their order, for it to be mended."""
_MAX_WORDS = 400
_WHOLE = 600


def bearing_out(claim: str, passage: str, question: str) -> list[Extent]:
    """The fewest sentences or rows that hold the claim's words, in the passage's order."""
    parts = sentences(passage)
    held = [stems(passage[start:end]) for start, end in parts]
    left, asked = rarity(terms(claim), held), terms(question)
    whole, chosen = sum(left.values()), list[int]()
    while parts and len(chosen) < MAX_QUOTES:
        gains = [sum(weight for term, weight in left.items() if term in words) for words in held]
        best = max(range(len(parts)), key=lambda at: (gains[at], sum(term in held[at] for term in asked)))
        gained = [term for term in left if term in held[best]]
        if not gained or (chosen and gains[best] < whole / 5 and not any(term[0].isdigit() for term in gained)):
            break
        chosen.append(best)
        left = {term: weight for term, weight in left.items() if term not in gained}
    if not chosen:  # it may be in another language
        return [(parts[0][0], parts[-1][1])] if parts and len(passage) <= _WHOLE else []
    places: list[Extent] = []
    for at in sorted(chosen):
        start, end = widen(passage, "", parts[at], question)
        if passage[parts[at][1] - 1] == ":":  # it only brings in a list or a command
            end = max(end, *(stop for _, stop in parts if stop <= parts[at][1] + _WHOLE))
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
