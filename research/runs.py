"""Start a run, or take one over. Every front door comes through here."""

import os
import secrets
import time

from adapters import registry
from orchestrator.errors import OVER_CAP, BadInput
from orchestrator.masking import LEFT_OUT, holds_credential, mask_credentials, without_example_passwords
from orchestrator.model.events import RunStarted
from orchestrator.model.result import RunResult
from orchestrator.model.settings import Settings
from orchestrator.model.state import State
from orchestrator.perform import Ports
from orchestrator.policy import follow_ups
from orchestrator.policy.rules import RULES
from orchestrator.runner import OnEvent
from orchestrator.text.urls import host_of
from orchestrator.version import __version__
from research.config.following import inherited
from research.driving import Family, Wrapper, let_go, ports_of, sitting
from research.driving import load_state as load_state
from research.wiring import Toolbox
from stores.journal import family, listing

SENSITIVE = "The question seems to hold a credential. That was masked, and the question was sent to no service."

WORD_LEFT_OUT = "A word of the question might be a password. It was left out, so the answer is not about that word."


def new_run_id() -> str:
    return secrets.token_hex(6)


def without_credentials(settings: Settings) -> tuple[Settings, bool]:
    """Mask a credential in the question or queries, so that it is not even stored, and say if there was one."""
    settings = settings.model_copy(update={"question": without_example_passwords(settings.question)})
    texts = (settings.question, *settings.queries, *settings.candidate_queries, *settings.outline)
    if not any(map(holds_credential, texts)):
        return settings, False
    if all(registry.load("source", spec.kind).traits.sends_queries for spec in settings.sources):
        raise BadInput(
            "The question seems to hold a credential, so it is sent to no service. Remove that and ask again."
        )
    masked = {
        "question": mask_credentials(settings.question),
        "queries": tuple(map(mask_credentials, settings.queries)),
        "candidate_queries": tuple(map(mask_credentials, settings.candidate_queries)),
        "outline": tuple(map(mask_credentials, settings.outline)),
        "embedder": settings.embedder if isinstance(settings.embedder, str) else "none",
    }
    return settings.model_copy(update=masked), True


def first_event(run_id: str, settings: Settings, ports: Ports, *, sensitive: bool, report: bool = False) -> RunStarted:
    """Freeze all that the run depends on."""
    traits = tuple(
        source.traits.model_copy(update={"confidential": True} if spec.options.get("header_env") else {})
        for spec, source in zip(settings.sources, ports.sources, strict=True)
    )
    masked = (SENSITIVE,) if sensitive else (WORD_LEFT_OUT,) if LEFT_OUT in settings.question else ()
    return RunStarted(
        run_id=run_id,
        settings=settings,
        traits=traits,
        judge=ports.judge,
        writer=ports.writer,
        stand_in=ports.stand_in,
        remote=tuple(name for name, plugin in (*ports.judges.items(), *ports.writers.items()) if plugin.remote),
        rules=RULES,
        report=report or bool(settings.outline),
        today=time.strftime("%Y-%m-%d"),
        version=__version__,
        sensitive=sensitive,
        model_host=_model_host(settings),
        notes=(*masked, *ports.notes),
    )


def _model_host(settings: Settings) -> str:
    """The model server's host, where it is the environment that names it."""
    unnamed = settings.model and not settings.model.base_url
    return host_of(os.environ.get("OPENAI_BASE_URL", "").strip()) if unnamed else ""


async def start(
    tools: Toolbox,
    settings: Settings,
    *,
    run_id: str | None = None,
    on_event: OnEvent | None = None,
    wrap: Wrapper | None = None,
    report: bool = False,
) -> RunResult:
    earlier = _followed(tools, settings.follow) if settings.follow else None
    settings, sensitive = without_credentials(inherited(earlier.frozen, settings) if earlier else settings)
    if earlier and settings.model == earlier.settings.model:
        _check_model_host(earlier, "follow it")
    _ = tools.journal  # a database that cannot be used is told before a long download
    run_id = run_id or new_run_id()
    ports = await tools.ports(settings, sensitive=sensitive, run_id=run_id)
    started = first_event(run_id, settings, ports, sensitive=sensitive, report=report)
    if earlier:
        started = started.model_copy(update={"lineage": follow_ups.lineage(earlier, settings, started.traits)})
        ports = await ports_of(tools, started)
        started = started.model_copy(update={"notes": tuple(dict.fromkeys(started.notes + ports.notes))})
    async with sitting(tools, started.run_id):
        result = await Family(tools, on_event, wrap).drive(State(), ports, started)
    return let_go(tools, result)


async def resume(
    tools: Toolbox, run: str | None = None, *, on_event: OnEvent | None = None, wrap: Wrapper | None = None
) -> RunResult:
    """`run` is an id or a unique prefix; without one, the latest unfinished run that nobody owns."""
    run_id = tools.journal.find(run) if run is not None else listing.latest_unowned(tools.journal)
    if run_id is None:
        raise BadInput(f"There is no unfinished run to resume in {tools.path}. `research runs` lists them all.")
    if (given := tools.journal.result(run_id)) and given.status != "paused":
        return given
    if given and not wrap and OVER_CAP in given.gaps[0]:
        return given  # still paused, and it says how to go on
    if (whole := family.whole_of(tools.journal, run_id)) and not _is_finished(tools, whole):
        run_id = whole
    async with sitting(tools, run_id):
        state = load_state(tools, run_id)
        if state.phase == "finished" and state.result:  # its owner ended it just now
            result = state.result
        else:
            _check_model_host(state, "resume")
            result = await Family(tools, on_event, wrap).drive(state, await ports_of(tools, state.frozen))
    return let_go(tools, result)


def _check_model_host(state: State, then: str) -> None:
    if state.frozen.model_host and not _model_host(state.settings):  # the evidence would go to OpenAI instead
        raise BadInput(
            f"Run {state.frozen.run_id} began with OPENAI_BASE_URL naming a server at {state.frozen.model_host}. "
            f"Set that variable again, then {then}."
        )


def _is_finished(tools: Toolbox, run_id: str) -> bool:
    result = tools.journal.result(run_id)
    return result is not None and result.status != "paused"


def _followed(tools: Toolbox, run: str) -> State:
    if not _is_finished(tools, run_id := tools.journal.find(run)):
        raise BadInput(f"Run {run_id} has no answer to follow yet. Continue it with: research resume {run_id}")
    return load_state(tools, run_id)
