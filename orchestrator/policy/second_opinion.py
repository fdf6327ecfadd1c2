"""A writer's answer beside the keyless one, so that the reader loses nothing by having a writer."""

from collections.abc import Sequence

from orchestrator.model.values import Draft, DraftClaim
from orchestrator.policy.extent import best_parts
from orchestrator.text.names import phrase
from orchestrator.text.terms import sentences, stems, terms, words

DIFFERS = "The writer came to another verdict from these quotes. The one given is the judge's: read them yourself."


def beside(draft: Draft, keyless: Draft, question: str, choices: Sequence[str], *, enough: bool) -> Draft:
    """Each quote of the judge's that the writer passed over is shown too.

    Its best leads, with its short answer, where the writer's claims are on something else or end in another verdict.
    """
    if not keyless.claims:
        return draft
    ours, theirs = words(draft.short_answer or ""), words(keyless.short_answer or "")
    differs = bool(ours and theirs) and (ours != theirs if choices else {ours[0], theirs[0]} == {"yes", "no"})
    written, best = _less_padding(draft, keyless, question), keyless.claims[0]
    passed_over = [claim for claim in keyless.claims if not _shows(written, claim, keyless.short_answer or "")]
    claims, short = [*written[:2], *passed_over, *written[2:]], draft.short_answer or keyless.short_answer
    if differs or (enough and _misses_the_point(written, best, question)):
        claims, short = [best, *(claim for claim in claims if claim.quotes != best.quotes)], keyless.short_answer
    gaps = draft.gaps + (DIFFERS,) * differs
    return draft.model_copy(update={"claims": tuple(claims), "short_answer": short, "gaps": gaps})


def _less_padding(draft: Draft, keyless: Draft, question: str) -> list[DraftClaim]:
    """A small model adds true remarks. A later claim needs a passage in use, or a share in the question or answer."""
    kept, asked = [draft.claims[0]], set(terms(question))
    used = {quote.evidence for claim in (*kept, *keyless.claims) for quote in claim.quotes}
    for claim in draft.claims[1:]:
        own, before = _said([claim]), _said(kept)
        new = (own - before) & {*asked, *terms(draft.short_answer or "")}
        in_use = any(quote.evidence in used for quote in claim.quotes)
        if in_use or new or 2 * len(own & asked) >= len(asked) or kept[0].kind == "inferred":
            kept.append(claim)
    return kept


def _misses_the_point(claims: Sequence[DraftClaim], best: DraftClaim, question: str) -> bool:
    """They hold less than half of the question's words that the judge's best sentence holds."""
    asked = stems(best.text[slice(*best_parts(best.text, question)[0])]) & set(terms(question))
    return 2 * len(asked & _said(claims)) < len(asked)


def _said(claims: Sequence[DraftClaim]) -> frozenset[str]:
    return stems("\n".join(text for claim in claims for text in (claim.text, *(quote.text for quote in claim.quotes))))


def _shows(claims: Sequence[DraftClaim], judged: DraftClaim, answer: str) -> bool:
    """They quote a sentence of the judge's quote, and the words in it that it took for the answer."""
    marked = phrase(" ".join(quote.text for quote in judged.quotes))
    texts = [quote.text for claim in claims for quote in claim.quotes]
    shared = [part for text in texts for at in sentences(text) if (part := phrase(text[slice(*at)])) in marked]
    needed = phrase(answer) if answer and phrase(answer) in marked else ""
    return any(needed in part for part in shared if part.strip()) or marked in phrase(" ".join(texts))
