"""Queries made from the evidence: a name that it brings up, joined to what the question still lacks."""

from collections.abc import Iterator

from orchestrator.masking import mask_credentials
from orchestrator.model.rules import query_key
from orchestrator.model.values import Evidence, Query
from orchestrator.ports.judge import Brief
from orchestrator.text.names import leads
from orchestrator.text.terms import keywords, stem, stems

MAX_QUERIES = 10
_PARENTS = 4
_MAX_LACKING = 12


def from_evidence(brief: Brief) -> tuple[Query, ...]:
    """Up to ten queries that were not tried, best first."""
    offers = [
        (worth - 1.0 * place, query)
        for place, evidence in enumerate(brief.evidence[:_PARENTS])
        for worth, query in _follow_ups(brief.question, evidence)
    ]
    seen = {query_key(query.name or query.text) for query in brief.tried} | {query_key(q.text) for q in brief.tried}
    queries = []
    for _, query in sorted(offers, key=lambda offer: -offer[0]):
        if seen.isdisjoint(keys := (query_key(query.name), query_key(query.text))):
            seen.update(keys)
            queries.append(query)
    return tuple(queries[:MAX_QUERIES])


def _follow_ups(question: str, evidence: Evidence) -> Iterator[tuple[float, Query]]:
    held = stems(f"{evidence.title} {evidence.text}")
    lacking = [word for word in keywords(question) if stem(word) not in held][:_MAX_LACKING]
    # A password looks much like a name.
    title, text = (mask_credentials(part).replace("[token]", "…") for part in (evidence.title, evidence.text))
    for worth, name in leads(question, title, text):
        asked = " ".join([name, *lacking])
        yield (
            worth,
            Query(text=asked, origin="evidence", confidential=evidence.confidential, name=name, parent=evidence.id),
        )
