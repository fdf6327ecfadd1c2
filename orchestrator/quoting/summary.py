"""A report's summary: of each answered section, the claim or the sentence that best stands for it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

from orchestrator.model.result import Claim, ReportSection, Source
from orchestrator.text.headings import plain
from orchestrator.text.phrases import bare_topic, is_question
from orchestrator.text.self_contained import leans_back, points_away
from orchestrator.text.terms import coverage, keywords, sentences, stems, terms

_LONGEST = 320
_TOO_SHORT = 30
_AMONG_THE_FIRST = 6
_LEANS = re.compile(r"(?i)\b(?:such|these|those|this|also|we|our|more|other|most|example)\b")
_BROUGHT_IN = re.compile("i+(?=t)|c(?=t|$)")
"""The kinds of the lines of one line of code, or of a list that is known to end within the quote."""
_OPEN_ENDED = re.compile(r"example|instance|follows|include|like|using|run|type|write|say|call")
_STATES = re.compile(r"(?:\S+ ){1,7}(?:is an?|are|is the|is to|means|provides?|allows?|lets|supports|consists|must)\b")


def summary(topic: str, sections: Sequence[ReportSection], sources: Sequence[Source]) -> Iterator[Claim]:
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
            title = next(source.title for source in sources if source.n == first.citations[0].source)
            yield from _gist(f"{bare_topic(topic)} {plain(title)}", section)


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
        line = quote.count("\n", 0, start)
        if kinds[line] == "t" and not (line and quote[start].islower()):
            text = _whole(quote[start:end], quote[end:], kinds[line + 1 :])
            own = {"quote": text, "kinds": kinds[line : line + text.count("\n") + 1] if "\n" in text else ""}
            if len(text.encode()) > _TOO_SHORT:
                yield Claim(text=text, kind="stated", citations=[citation.model_copy(update=own)])


def _whole(sentence: str, rest: str, kinds: str) -> str:
    """A lead-in takes along what it brings in if that is short, or else must be a statement without it."""
    if sentence.endswith((".", "。")):
        return _less_a_pointer(sentence)
    if rest.startswith("\n") and (block := _BROUGHT_IN.match(kinds)):
        lines = rest.split("\n")
        text, after = sentence + "\n".join(lines[: block.end() + 1]), "".join(lines[block.end() + 1 :])
        if len(text) <= _LONGEST and (sentence.endswith(":") or not after[:1].islower()):
            return text
    last = sentence.rpartition(" ")[2]
    return sentence[:-1] if last.endswith(":") and keywords(last) and not _OPEN_ENDED.match(last) else ""


def _less_a_pointer(sentence: str) -> str:
    """Less an ending such as "; Section 9 says more"."""
    said, _, rest = sentence.rpartition("; ")
    return said if said and points_away(rest) and "(" not in said else sentence


def _answers_best(section: ReportSection, sentence: Claim) -> tuple[bool, bool, float]:
    gives_the_answer = bool(section.short_answer and section.short_answer in sentence.text)
    return gives_the_answer, _stands_alone(sentence), _share(section.heading, sentence.text)


def _gist(about: str, section: ReportSection) -> list[Claim]:
    """An early sentence that states something of what the heading names, or the report, or the source.

    No sentence beats a poor one.
    """

    def worth(position: int, text: str) -> float:
        opens_with_it = _share(section.heading, text[:60])
        named = _share(section.heading, text) + opens_with_it / 2 + _share(about, text[:60]) / 2
        states = bool(_STATES.match(text)) * (1.2 if opens_with_it == 1 else 0.4)
        form = min(len(text), 120) / 200 + 0.8 * ("\n•" in text) - 0.3 * (text[-1].isalpha() and "\n" not in text)
        return named + states + form - 0.4 * len(_LEANS.findall(text)) + 1.6 / (1 + position) - position / 25

    first = section.claims[0].citations[0]
    together = takewhile(lambda claim: claim.citations[0].source == first.source, section.claims)
    said = islice((sentence for claim in together for sentence in _sentences(claim)), _AMONG_THE_FIRST)
    offers = [(worth(n, each.text), each) for n, each in enumerate(said) if _stands_alone(each)]
    return [best for value, best in sorted(offers, key=lambda offer: -offer[0])[:1] if value >= 0.9]


def _share(of: str, text: str) -> float:
    return coverage(dict.fromkeys(terms(of), 1.0), stems(text))


def _stands_alone(sentence: Claim) -> bool:
    text = sentence.text
    return not leans_back(text) and len(text) <= _LONGEST and ("\n" in text or not points_away(text))
