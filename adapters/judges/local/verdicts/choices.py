"""Which of the user's own answers a clause bears out."""

import re
from collections.abc import Sequence

from adapters.judges.local.verdicts.shortlist import Premise
from adapters.judges.local.verdicts.statements import answered_with
from adapters.models.entailer import Entailer
from orchestrator.text.numerals import lacking
from orchestrator.text.terms import terms

_WORDS = {"yes": ("yes", "y", "true"), "no": ("no", "n", "false")}
_PAIRS = 12
_LEAST_FIT = -2.0
"""Below it the clause is about something else, and would still favour one choice or another."""


def yes_and_no(choices: Sequence[str]) -> dict[str, str]:
    """The choice that says yes and the one that says no, of those that there are. Others, like "N/A", stay unused."""
    if not choices:
        return {"yes": "yes", "no": "no"}
    bare = {re.sub(r"\W", "", choice).lower(): choice for choice in choices}
    return {answer: bare[word] for answer, words in _WORDS.items() for word in words if word in bare}


def best_choice(
    entailer: Entailer, question: str, choices: Sequence[str], premises: Sequence[Premise]
) -> tuple[str, Premise, float] | None:
    """With the probability that it is borne out and no other is."""
    pairs = [
        (choice, premise)
        for premise in premises[:3]
        if premise.fit >= _LEAST_FIT
        for choice in sorted(choices, key=lambda choice: -premise.share(terms(choice)))[: _PAIRS // 2]
        if not (lacking(choice, premise.text) and re.search(r"\d", premise.text))
    ][:_PAIRS]
    said = {choice: answered_with(question, choice, choices) for choice, _ in pairs}
    entailed = {(choice, premise): entailer.weigh(premise.text, said[choice]).entailed for choice, premise in pairs}
    if not entailed:
        return None
    choice, premise = max(entailed, key=lambda pair: entailed[pair] + pair[1].fit / 20)
    # A rival counts where it is read in a clause that fits as well: one on a neighbouring matter is no objection.
    # Nor is one that its clause names less fully: the model takes "Basic" for "Premium" where both are plans.
    rivals = [
        value
        for (other, at), value in entailed.items()
        if other != choice and at.fit > premise.fit - 2 and at.share(terms(other)) >= premise.share(terms(choice))
    ]
    return choice, premise, entailed[choice, premise] * (1 - max(rivals, default=0.0))
