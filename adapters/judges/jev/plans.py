"""The one request of `research jev search-plan`."""

import json
from collections.abc import Sequence

from adapters.http.client import Http
from adapters.judges.jev.disclosure import QUESTION_CHARS
from adapters.judges.jev.service import SystemOne
from adapters.judges.jev.wire import JevRequest
from orchestrator.errors import BadReply
from orchestrator.masking import mask
from orchestrator.ports.call import Call

OPTION_CHARS = 1200
WHICH_PLAN = "Which plan of search best suits the question, given how fresh and how authoritative its answer must be?"
NO_PLAN = "None of these plans suits the question"


async def pick_plan(
    question: str, plans: Sequence[tuple[str, list[str], str]], http: Http, call: Call, timeout: float
) -> tuple[int | None, float]:
    """The position of the pick, and Jev's confidence. A plan is a query, its sources' descriptions and a time range."""
    shown = ({"query": mask(q), "sources": list(map(mask, about)), "time_range": span} for q, about, span in plans)
    options = {f"p{n}": json.dumps(plan, ensure_ascii=False)[:OPTION_CHARS] for n, plan in enumerate(shown)}
    state = {"question": mask(question)[:QUESTION_CHARS]}
    request = JevRequest(state, {}, {"plan": (WHICH_PLAN, options | {"none": NO_PLAN})})
    service = SystemOne(http, timeout=timeout, deadline=timeout, tally=None, tries=1)
    choice = (await service.ask(request, call)).choices["plan"]
    if choice.confidence is None:
        raise BadReply("Jev's reply is not usable: 'plan' has no confidence")
    return None if choice.option == "none" else int(choice.option[1:]), choice.confidence
