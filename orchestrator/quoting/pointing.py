"""The model points at a passage, and the product finds the words."""

from difflib import SequenceMatcher

from orchestrator.text.spelling import UNSPACED, fold, pattern
from orchestrator.text.terms import rarity, sentences, stems, terms

Place = tuple[int, int]

MAX_QUOTES = 3
_NEARLY = 0.75
"""The share of a quote's words that must stand in the passage, in their order, for it to be mended."""
_MAX_WORDS = 400
_WHOLE = 600
_POINTS_BACK = ("It ", "Its ", "This ", "That ", "These ", "They ", "He ", "She ", "Otherwise", "However", "But ")


def bearing_out(claim: str, passage: str, question: str) -> list[Place]:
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
    places: list[Place] = []
    for at in sorted(chosen):
        start, end = parts[at - (at > 0 and passage.startswith(_POINTS_BACK, parts[at][0]))][0], parts[at][1]
        if passage[end - 1] == ":":  # it only brings in a list or a command
            end = max(stop for _, stop in parts if stop <= end + _WHOLE)
        if places and not passage[places[-1][1] : start].strip():
            start, before = places.pop()
            end = max(end, before)
        places.append((start, end))
    return places


def mended(quote: str, passage: str) -> Place | None:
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
    low, high = around((found[first].start(), found[last].end()), passage)
    start = found[max(0, first - runs[0].b)].start()
    end = found[min(len(found) - 1, last + len(wanted) - runs[-1].b - runs[-1].size)].end()
    start, end = max(low, start), high if high - end <= 1 else end
    return (start, end) if last - first < 4 * len(wanted) else None


def around(place: Place, passage: str) -> Place:
    """The whole sentences that hold it: a quote may stop short of a "not"."""
    touched = [(start, end) for start, end in sentences(passage) if start < place[1] and end > place[0]]
    return (touched[0][0], touched[-1][1]) if touched else place
