"""A writer's answer beside the keyless one, so that the reader loses nothing by having a writer."""

from collections.abc import Sequence

from orchestrator.model.values import Draft
from orchestrator.text.terms import words

DIFFERS = "No verdict is given, as the writer and the judge read the quotes differently."


def beside(draft: Draft, keyless: Draft, choices: Sequence[str]) -> Draft:
    """It was the judge's best quote that made the evidence enough, so that is shown if the writer passed it over."""
    cited = {quote.evidence for claim in draft.claims for quote in claim.quotes}
    passed_over = [claim for claim in keyless.claims[:1] if cited.isdisjoint(quote.evidence for quote in claim.quotes)]
    update: dict[str, object] = {"claims": (*draft.claims[:2], *passed_over, *draft.claims[2:])}
    ours, theirs = (words(each.short_answer or "") for each in (draft, keyless))
    if ours and theirs and (ours != theirs if choices else {ours[0], theirs[0]} == {"yes", "no"}):
        update |= {"short_answer": None, "gaps": (*draft.gaps, DIFFERS)}
    return draft.model_copy(update=update)
