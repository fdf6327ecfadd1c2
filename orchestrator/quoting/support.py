"""Whether a claim follows from its quotes: by their words, and where those leave it open, by the entailment model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Literal

from orchestrator.policy.conflicts.figures import figures
from orchestrator.quoting import clashes
from orchestrator.text.languages import language_of
from orchestrator.text.names import phrase
from orchestrator.text.negation import is_negated
from orchestrator.text.numerals import lacking
from orchestrator.text.terms import is_english, keywords, sentences, stems, terms, words

Kind = Literal["stated", "inferred"]
Weigh = Callable[[str, str], tuple[float, float] | None]
"""From a text and a claim to the probabilities that it is entailed and contradicted. None with no model."""

# Fitted by benchmarks/support.py.
WEIGHTS = {"bias": 1.3, "entailed": 0.22, "shared": 1.83, "unshared": -0.35, "new_number": -0.52, "denial": -1.47}
_CONTRADICTED = 0.9
LEAST_ENTAILED = 0.02
"""Below it a claim falls however many words it shares. It costs a true claim little to fall: its passage is quoted."""
FEW_SHARED = 1 / 3
"""With less of its words quoted, a claim must be likelier entailed than not: jargon leaves the model unsure."""
_SHARED = 0.6
"""The share of its own words that a claim must have from its quotes, where no model can read it."""
_OF_SUMS = (
    "about altogether amount approximately cost each equal mean one per roughly time total hour day week month year"
)


@dataclass(frozen=True, slots=True)
class Grounds:
    quoted: str
    """The whole sentences in which the quotes stand."""
    about: str = ""
    """The titles and headings that they stand under."""
    passages: str = ""
    question: str = ""

    @property
    def known(self) -> str:
        return f"{self.passages}\n{self.about}\n{self.quoted}"


def no_model(text: str, claim: str) -> None:
    return None


def standing(claim: str, kind: Kind, grounds: Grounds, weigh: Weigh) -> Kind | None:
    """What the claim may be shown as. None where it falls."""
    quoted, question = grounds.quoted, grounds.question
    if any(phrase(claim) == phrase(text) and not lacking(claim, text) for text in (quoted, *_sentences(quoted))):
        return kind
    if (language := language_of(claim)) and language_of(quoted) not in (None, language):
        return _translated(claim, kind, grounds) if language == language_of(question) else None
    if goes_against(claim, kind, grounds):
        return None
    calculated = bool(lacking(claim, f"{quoted}\n{grounds.about}"))
    if not calculated and _only_shortens(claim, quoted):
        return kind
    close, foreign = _is_close(claim, grounds, calculated), _foreign(claim, grounds)
    worked_out = close and not foreign and (calculated or kind == "inferred")
    # The model reads only English, and cannot do sums.
    if (
        not is_english(f"{claim} {quoted}")
        or (worked_out and calculated)
        or not (weighed := weigh(premise(grounds), claim))
    ):
        stands = close and (kind == "inferred" or not clashes.denial_differs(claim, quoted))
    else:
        entailed, contradicted = weighed
        odds = sum(WEIGHTS[name] * value for name, value in features(claim, grounds, entailed).items())
        least = 0.5 if _held(claim, grounds) < FEW_SHARED else LEAST_ENTAILED
        stands = contradicted < _CONTRADICTED and (worked_out or (entailed >= least and odds >= 0))
    return None if not stands else "inferred" if calculated else kind


def _is_close(claim: str, grounds: Grounds, calculated: bool) -> bool:
    """Most of its words are the quotes', and it adds no name, sentence or last clause of its own."""
    share = _held(claim, grounds)
    held = share * len(terms(claim))
    parts = (*_sentences(claim), *clashes.clauses(claim)[-1:])
    return (
        held >= _SHARED * (held + len(_foreign(claim, grounds)))
        and (bool(figures(grounds.quoted)[0]) if calculated else share >= _SHARED / 2)
        and not any(len(_foreign(part, grounds)) > 1 and not _held(part, grounds) for part in parts)
        and not clashes.new_names(claim, grounds.known, grounds.question)
    )


def _translated(claim: str, kind: Kind, grounds: Grounds) -> Kind | None:
    """Only its figures and denials can be checked, and it is `stated` only if a figure or name ties it to the quote."""
    if lacking(claim, f"{grounds.quoted}\n{grounds.about}") or is_negated(claim) != is_negated(grounds.quoted):
        return None
    return "inferred" if stems(grounds.quoted).isdisjoint(terms(claim)) else kind


def goes_against(claim: str, kind: Kind, grounds: Grounds) -> bool:
    quoted, known = grounds.quoted, grounds.known
    strangers = clashes.new_names(claim, known, grounds.question)
    return (
        clashes.turns_round(claim, quoted)
        or clashes.wrong_figure(claim, quoted, grounds.about, grounds.question, worked_out=kind == "inferred")
        # It is of what was asked, and the passage of something else. Or it is the quote but for a name.
        or any(stems(grounds.question).issuperset(terms(name)) for name in strangers)
        or (bool(strangers) and stems(" ".join([known, grounds.question, *strangers])).issuperset(terms(claim)))
    )


def features(claim: str, grounds: Grounds, entailed: float) -> dict[str, float]:
    known = f"{grounds.quoted}\n{grounds.about}"
    return {
        "bias": 1.0,
        "entailed": log((entailed + 1e-3) / (1 - entailed + 1e-3)),
        "shared": _held(claim, grounds),
        "unshared": log(1 + sum(term not in stems(known) for term in terms(claim))),
        "new_number": bool(lacking(claim, known)),
        "denial": clashes.denial_differs(claim, grounds.quoted),
    }


def premise(grounds: Grounds) -> str:
    return f"{grounds.about}: {grounds.quoted}" if grounds.about else grounds.quoted


def _held(claim: str, grounds: Grounds) -> float:
    wanted, held = terms(claim), stems(f"{grounds.quoted}\n{grounds.about}")
    return sum(term in held for term in wanted) / max(1, len(wanted))


def _foreign(text: str, grounds: Grounds) -> list[str]:
    """The question's words prove nothing, and neither do they bring in anything new."""
    known = stems(f"{grounds.quoted}\n{grounds.about}\n{grounds.question}\n{_OF_SUMS}")
    rest = figures(text)[1]
    return [term for term in terms(rest) if term not in known] if keywords(rest) else []


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _only_shortens(claim: str, quoted: str) -> bool:
    """It is a stretch of the quote, or one clause of it with words left out."""
    if clashes.denial_differs(claim, quoted):
        return False
    parts = (part for clause in clashes.clauses(quoted) for part in re.split(r" (?:that|which|who|if|when) ", clause))
    said = words(claim)
    return phrase(claim) in phrase(quoted) or any(
        all(word in rest for word in said) for rest in map(iter, map(words, parts))
    )
