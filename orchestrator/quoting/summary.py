"""A report's summary: of each answered section, the claim or the sentence that best stands for it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from orchestrator.model.result import Claim, ReportSection
from orchestrator.text.phrases import bare_topic, is_question
from orchestrator.text.terms import coverage, sentences, stems, terms

_LONGEST = 320
_TOO_SHORT = 30
_LEANS_BACK = re.compile(
    r"\(|(?:Th(?:is|at|ese|ose|ey|us|en|erefore)|Its?|Such|But|And|So|However|Also|Otherwise|Instead|Yes|No|Okay|Now"
    r"|Here|See|Note|Either way|Hence|Furthermore|Moreover|Nevertheless|Likewise|Again|Both|Once|Another|\w+ly(?=,)"
    r"|What follows|The (?:other|same|second|third|latter|former)|For (?:more|example|instance)|Suppose|Let"
    r"|Warning|Of course|In (?:the (?:first|last)|here|other|addition|contrast|particular|order to do))\b"
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:(?:Section|Chapter|Table|Figure|Example|Appendix) [A-Z\d]|(?:above|below|following|previous|here|such|these"
    r"|those|this|also|see|we|our)\b)",
    re.IGNORECASE,
)
_STATES = re.compile(r"(?:\S+ ){1,7}(?:is an?|are|is the|is to|means|provides?|allows?|lets|supports|consists|must)\b")


def summary(topic: str, sections: Sequence[ReportSection]) -> Iterator[Claim]:
    """A writer's first claim, or a short quote that answers. Any other quote is cut to a sentence."""
    for section in sections:
        if section.status != "answered" or section.note or not section.claims:
            continue
        first, answers = section.claims[0], _answers(section)
        is_short = len(first.text) <= _LONGEST and "c" not in first.citations[0].kinds
        if not is_quote(first) or (is_short and answers):
            yield first
        elif answers and (offers := list(_sentences(first))):
            yield max(offers, key=partial(_answers_best, section))
        else:
            yield from _gist(topic, section)


def is_quote(claim: Claim) -> bool:
    return claim.text.strip("… ") == claim.citations[0].quote.strip("… ")


def _answers(section: ReportSection) -> bool:
    """Its quote was picked to answer it. One that has the heading in it is the source's own answer, as in an FAQ."""
    return is_question(section.heading) and section.heading not in section.claims[0].text


def _sentences(claim: Claim) -> Iterator[Claim]:
    """Each whole sentence of its prose, as a claim of its own."""
    citation, quote = claim.citations[0], claim.citations[0].quote
    kinds = citation.kinds.ljust(quote.count("\n") + 1, "t")
    for start, end in sentences(quote)[claim.text.startswith("… ") :]:
        text = quote[start:end]
        if kinds[quote.count("\n", 0, start)] == "t" and len(text.encode()) > _TOO_SHORT and text.endswith((".", "。")):
            yield Claim(text=text, kind="stated", citations=[citation.model_copy(update={"quote": text, "kinds": ""})])


def _answers_best(section: ReportSection, sentence: Claim) -> tuple[bool, bool, float]:
    gives_the_answer = bool(section.short_answer and section.short_answer in sentence.text)
    return gives_the_answer, _stands_alone(sentence), _share(section.heading, sentence.text)


def _gist(topic: str, section: ReportSection) -> list[Claim]:
    """An early sentence that names what the heading does and states something of it. No sentence beats a poor one."""

    def worth(position: int, text: str) -> float:
        named = (
            _share(section.heading, text) + _share(section.heading, text[:60]) / 2 + _share(bare_topic(topic), text) / 3
        )
        form = 0.4 * bool(_STATES.match(text)) + min(len(text), 120) / 200 - 0.7 * len(_POINTS_ELSEWHERE.findall(text))
        return named + form + 1.3 / (1 + position) - position / 25

    said = (sentence for claim in section.claims for sentence in _sentences(claim))
    offers = [(worth(n, each.text), each) for n, each in enumerate(said) if _stands_alone(each)]
    return [best for value, best in sorted(offers, key=lambda offer: -offer[0])[:1] if value >= 0.9]


def _share(of: str, text: str) -> float:
    return coverage(dict.fromkeys(terms(of), 1.0), stems(text))


def _stands_alone(sentence: Claim) -> bool:
    return not _LEANS_BACK.match(sentence.text) and len(sentence.text) <= _LONGEST
