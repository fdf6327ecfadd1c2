"""The headings of a document, as its author divided it, and how far one names a topic."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from orchestrator.model.document import Document, Passage
from orchestrator.text.phrases import bare_topic
from orchestrator.text.terms import Term, coverage, stems, terms, typed_keywords, typed_terms

Path = tuple[str, ...]

_LONGEST = 100
_PLACE = re.compile(r"(?:page|slide) \d.*|image \(OCR\)")
_FULL_STOP = re.compile(r"[^\W\d]{2}[)”\"]?(?:\.(?: |$)|[:,]$)|。")
_NUMBER = re.compile(
    r"(?:(?:Chapter|Appendix|Section|Part) (\w+)\.?|([A-Z]?\.?\d+(?:\.\d+)*)\.|(\d+(?:\.\d+)+))\s+(?=\S)"
)
_SITE = re.compile(r" [-–—|·] .*|\(\d\w*\)(?: Manual Page)?$")
_BETWEEN = re.compile(r"[,;&]| (?:and|or|versus|vs\.?|und|et) ")
_OF_ANY_DOCUMENT = (
    "name synopsis description options examples notes see also introduction overview summary parameters usage "
    "discussion commands configuration contents references abstract conclusion background general tip caution "
    "warning important external links further reading footnotes materials methods results syntax"
)


@cache
def _of_any_document() -> frozenset[str]:
    """Not on import, as it loads the stop words of every language."""
    return frozenset(terms(_OF_ANY_DOCUMENT))


class Subject:
    """A report's topic. "Backup and recovery" has two strands, and a text may be about either."""

    def __init__(self, topic: str, rarity: Callable[[Term], float] = lambda _: 1.0, brand: str = "") -> None:
        """`brand` is a word that most titles of the collection have, and which therefore says nothing there."""
        text = bare_topic(topic)
        self._brand = re.compile(rf"(?i)\b{re.escape(brand)}-?" if brand and brand not in text.lower() else "(?!)")
        self.weights = {term: rarity(term) for term in typed_terms(text)}
        parts = (terms(part) for part in _BETWEEN.split(text) if typed_keywords(part))
        self._whole = dict[str, float](self.weights.items())
        strands = ({term: weight for term, weight in self._whole.items() if term in part} for part in parts)
        self.strands = [strand for strand in strands if strand] or [self._whole]

    def held_by(self, text: str) -> float:
        """From 0 to 1. Half of a strand is much less than half of it: "changes" is not "undoing changes"."""
        held = stems(text)
        best = max(coverage(strand, held) for strand in self.strands)
        return (0.9 * best + 0.1 * coverage(self._whole, held)) ** 2

    def named_by(self, heading: str) -> float:
        """From 0 to 1: most for a heading that is the topic and nothing else."""
        name = self._brand.sub("", plain(heading))
        exact = max(self._share_of(name), 0.75 * max(map(self._share_of, _BETWEEN.split(name))))
        is_another_name = (
            exact < 1 and " " not in name.strip() and name.isascii()
        )  # filter-branch is not about branches
        return self.held_by(name) * (0.3 + 0.7 * exact) * (0.4 if is_another_name else 1)

    def _share_of(self, text: str) -> float:
        own = [term for term in typed_terms(text) if term in self.weights or term not in _of_any_document()]
        return sum(term in self.weights or not stems(term.word).isdisjoint(self.weights) for term in own) / (
            len(own) or 1
        )


def plain(heading: str) -> str:
    """Less its number and the name of its site."""
    line = " ".join(heading.split())
    return _SITE.sub("", line[found.end() :] if (found := _NUMBER.match(line)) else line).strip(" #¶") or heading


def number_of(heading: str) -> tuple[str, ...]:
    """("26", "1") of "26.1. SQL Dump", and ("26",) of "Chapter 26. Backup"."""
    found = _NUMBER.match(" ".join(heading.split()))
    return tuple(filter(None, "".join(found.groups("")).split("."))) if found else ()


def is_part_of(title: str, chapter: str) -> bool:
    """A manual may give each section of a chapter a page of its own."""
    return is_chapter(chapter) and (number := number_of(title))[:-1] == number_of(chapter) and number[-1].isdecimal()


def is_within(where: str, outer: str) -> bool:
    return f"{where} > ".startswith(f"{outer} > ")


def is_chapter(title: str) -> bool:
    return title.startswith(("Chapter", "Appendix")) and bool(number_of(title))


def outline(document: Document) -> tuple[str, list[Path]]:
    """The document's own heading, and the headings over each of its passages below that.

    What stands under a defined term, under the lead-in of a list or under a heading such as "Options" belongs to the
    heading above.
    """
    raw = [_steps(passage.where) for passage in document.passages]
    tops = [steps[0] for steps in raw if steps]
    alone = bool(tops) and all(top == tops[0] for top in tops) and _says_something(tops[0])
    is_heading: dict[Path, bool] = {}
    paths = []
    for at, (passage, steps) in enumerate(zip(document.passages, raw, strict=True)):
        if steps and steps not in is_heading:
            is_heading[steps] = not _opens_an_entry(passage, steps[-1], document.passages[max(at - 9, 0) : at])
        depth = next((n for n in range(len(steps)) if not is_heading.get(steps[: n + 1], True)), len(steps))
        is_title = bool(steps) and (alone or plain(steps[0]) == plain(document.title))
        paths.append(tuple(filter(_says_something, steps[is_title:depth])))
    is_numbered = bool(number_of(document.title))
    return tops[0] if alone and not is_numbered else document.title, paths


def _steps(where: str) -> Path:
    steps = (step for step in where.split(" > ") if step and not _PLACE.fullmatch(step))
    return tuple(re.sub(r", rows? \d[\d-]*$", "", step) for step in steps)


def _opens_an_entry(passage: Passage, step: str, before: Sequence[Passage]) -> bool:
    goes_on = passage.kinds.startswith(("i", "r")) and any(f"{step}:" in each.text for each in before)
    return passage.kinds.startswith("d") or goes_on


def _says_something(heading: str) -> bool:
    is_a_name = any(map(str.isalpha, heading)) and len(plain(heading)) <= _LONGEST
    return is_a_name and not _of_any_document().issuperset(terms(plain(heading)))


def is_prose(passage: Passage) -> bool:
    """It has a sentence of some length, as a table of contents or a synopsis has not. A footnote has its number."""
    step = passage.where.rpartition(" > ")[2]
    if step.strip("[]").isdigit() and passage.text.startswith(step):
        return False
    lines = zip(passage.text.split("\n"), passage.kinds.ljust(passage.text.count("\n") + 1, "t"), strict=False)
    return any(kind in "ti" and len(line) > 30 and _FULL_STOP.search(line) for line, kind in lines)
