"""The writer that needs no model: it quotes the sentences that answer."""

from orchestrator import candidates
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment
from orchestrator.rules import query_key
from orchestrator.terms import coverage, rarity, sentences, stems, terms
from orchestrator.values import Draft, DraftClaim, Query, Quote

MAX_CLAIMS = 3
MAX_QUOTE = 480


class ExtractiveWriter:
    async def propose(self, brief: Brief, retired: tuple[Query, ...], call: Call) -> tuple[Query, ...]:
        return candidates.from_evidence(brief.model_copy(update={"tried": (*brief.tried, *retired)}))

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        pieces = [
            (place, item, item.text[start : min(end, start + MAX_QUOTE)])
            for place, item in enumerate(brief.evidence)
            for start, end in sentences(item.text)
        ]
        held = [stems(text) for _, _, text in pieces]
        weights = rarity(terms(brief.question), held)
        fits = [coverage(weights, text) for text in held]
        best = sorted((i for i, fit in enumerate(fits) if fit > 0), key=lambda i: pieces[i][0] / 20 - fits[i])
        claims: dict[str, DraftClaim] = {}
        for i in best:
            _, item, text = pieces[i]
            claims.setdefault(query_key(text), DraftClaim(text=text, quotes=(Quote(evidence=item.id, text=text),)))
        return Draft(claims=tuple(claims.values())[:MAX_CLAIMS])
