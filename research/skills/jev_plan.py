"""Before the first search: Jev picks one of the caller's own plans, or none. Nothing is searched."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from orchestrator.errors import BadInput, ResearchError
from orchestrator.masking import holds_credential
from orchestrator.model.settings import Settings
from orchestrator.model.values import Value
from research.skills.jev_input import Exact, Filled, Name, check_distinct, read_object, validated, within
from research.skills.jev_search import NO_KEY, has_key

if TYPE_CHECKING:
    from research.wiring import Toolbox

MAX_TIMEOUT = 30
LEAST_CONFIDENCE = 0.65


class PlanSource(Exact):
    id: Name
    description: Annotated[Filled, within(200)]


class SearchPlan(Exact):
    id: Name
    query: Annotated[Filled, within(300)]
    sources: Annotated[tuple[Name, ...], Field(min_length=1, max_length=3, fail_fast=True)]
    time_range: Literal["any", "day", "week", "month", "year"]


class PlanRequest(Exact):
    question: Annotated[Filled, within(1500)]
    sources: Annotated[tuple[PlanSource, ...], Field(min_length=1, max_length=8, fail_fast=True)]
    plans: Annotated[tuple[SearchPlan, ...], Field(min_length=1, max_length=12, fail_fast=True)]
    private: StrictBool = False

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        check_distinct((source.id for source in self.sources), "sources: an id")
        check_distinct((plan.id for plan in self.plans), "plans: an id")
        for position, plan in enumerate(self.plans):
            check_distinct(plan.sources, f"plans[{position}].sources: a source")
            if not {source.id for source in self.sources}.issuperset(plan.sources):
                raise ValueError(f"plans[{position}].sources: it names a source that is not listed")
        return self

    def described(self, plan: SearchPlan) -> list[str]:
        descriptions = {source.id: source.description for source in self.sources}
        return [descriptions[name] for name in plan.sources]


class PlanAdvice(Value):
    """The defaults claim nothing."""

    format: str = Field(default="jev.search_plan_v1", serialization_alias="schema")
    executed: bool = False
    status: Literal["ok", "unknown"] = "unknown"
    plan: SearchPlan | None = None
    reason: str
    jev_called: bool = True
    confidence: float | None = None
    cause: str = Field(default="", exclude=True)
    """What went wrong, for a person."""


def parse_plans(data: bytes, timeout: float) -> PlanRequest:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise BadInput(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
    return validated(PlanRequest, read_object(data))


def without_jev(request: PlanRequest) -> PlanAdvice | None:
    """The advice, where there is nothing to send or no key to send it with."""
    told = (text for plan in request.plans for text in (plan.query, *request.described(plan)))
    if request.private or any(map(holds_credential, (request.question, *told))):
        return PlanAdvice(reason="private_or_sensitive_not_sent", jev_called=False)
    if len(request.plans) == 1:
        return PlanAdvice(status="ok", plan=request.plans[0], reason="single_caller_plan", jev_called=False)
    return None if has_key() else PlanAdvice(reason="jev_unavailable_or_unusable", cause=NO_KEY)


async def advise(request: PlanRequest, tools: "Toolbox", timeout: float, settings: Settings) -> PlanAdvice:
    """A failure gives `unknown`, not an error."""
    from adapters.judges.jev.plans import pick_plan
    from adapters.judges.jev.wire import NotOffered

    if advice := without_jev(request):
        return advice
    plans = [(plan.query, request.described(plan), plan.time_range) for plan in request.plans]
    try:
        picked, confidence = await pick_plan(request.question, plans, tools.http, tools.lone_call(settings), timeout)
    except NotOffered:
        return PlanAdvice(reason="unusable_or_low_confidence")
    except ResearchError as error:
        return PlanAdvice(reason="jev_unavailable_or_unusable", cause=str(error))
    if not LEAST_CONFIDENCE <= confidence <= 1:
        return PlanAdvice(reason="unusable_or_low_confidence")
    if picked is None:
        return PlanAdvice(status="ok", reason="none_suitable", confidence=confidence)
    return PlanAdvice(status="ok", plan=request.plans[picked], reason="chosen", confidence=confidence)
