"""Start a run, or take one over. Every front door comes through here."""

import os
import secrets
import time
from collections.abc import Callable

from adapters import registry
from orchestrator import log
from orchestrator.errors import BadInput, StorageError
from orchestrator.machine import IllegalEvent, replay
from orchestrator.masking import holds_credential, mask_credentials
from orchestrator.model.events import Entry, RunStarted
from orchestrator.model.result import RunResult
from orchestrator.model.settings import Settings
from orchestrator.model.state import State
from orchestrator.perform import Ports
from orchestrator.policy.rules import RULES
from orchestrator.runner import OnEvent, Performer, Runner
from orchestrator.text.urls import host_of
from orchestrator.version import __version__
from research.wiring import Toolbox
from stores.journal import listing
from stores.journal.ownership import owning, retire

SENSITIVE = "The question seems to hold a credential. That was masked, and the question was sent to no service."

Wrapper = Callable[[Performer], Performer]
"""Stands between a run and its adapters, as a batch does to keep its cost cap."""


def new_run_id() -> str:
    return secrets.token_hex(6)


def without_credentials(settings: Settings) -> tuple[Settings, bool]:
    """Mask a credential in the question or queries, so that it is not even stored, and say if there was one."""
    if not any(map(holds_credential, (settings.question, *settings.queries, *settings.candidate_queries))):
        return settings, False
    if all(registry.load("source", spec.kind).traits.sends_queries for spec in settings.sources):
        raise BadInput(
            "The question seems to hold a credential, so it is sent to no service. Remove that and ask again."
        )
    masked = {
        "question": mask_credentials(settings.question),
        "queries": tuple(map(mask_credentials, settings.queries)),
        "candidate_queries": tuple(map(mask_credentials, settings.candidate_queries)),
        "embedder": settings.embedder if isinstance(settings.embedder, str) else "none",
    }
    return settings.model_copy(update=masked), True


def first_event(run_id: str, settings: Settings, ports: Ports, *, sensitive: bool) -> RunStarted:
    """Freeze all that the run depends on."""
    traits = tuple(
        source.traits.model_copy(update={"confidential": True} if spec.options.get("header_env") else {})
        for spec, source in zip(settings.sources, ports.sources, strict=True)
    )
    return RunStarted(
        run_id=run_id,
        settings=settings,
        traits=traits,
        judge=ports.judge,
        writer=ports.writer,
        stand_in=ports.stand_in,
        remote=tuple(name for name, plugin in (*ports.judges.items(), *ports.writers.items()) if plugin.remote),
        rules=RULES,
        today=time.strftime("%Y-%m-%d"),
        version=__version__,
        sensitive=sensitive,
        model_host=_model_host(settings),
        notes=(SENSITIVE, *ports.notes) if sensitive else ports.notes,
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
) -> RunResult:
    settings, sensitive = without_credentials(settings)
    journal = tools.journal  # a database that cannot be used is told before a long download
    ports = await tools.ports(settings, sensitive=sensitive)
    started = first_event(run_id or new_run_id(), settings, ports, sensitive=sensitive)
    with owning(tools.path, started.run_id):
        runner = Runner(started.run_id, State(), journal, on_event=_logged(on_event))
        result = await runner.run(wrap(ports.perform) if wrap else ports.perform, started)
    return _ended(tools, result)


async def resume(
    tools: Toolbox, run: str | None = None, *, on_event: OnEvent | None = None, wrap: Wrapper | None = None
) -> RunResult:
    """`run` is an id or a unique prefix; without one, the latest unfinished run that nobody owns."""
    run_id = tools.journal.find(run) if run is not None else listing.latest_unowned(tools.journal)
    if run_id is None:
        raise BadInput(f"There is no unfinished run to resume in {tools.path}. `research runs` lists them all.")
    if (given := tools.journal.result(run_id)) and given.status != "paused":
        return given
    with owning(tools.path, run_id):
        state = load_state(tools, run_id)
        if state.phase == "finished" and state.result:  # its owner ended it just now
            result = state.result
        elif state.frozen.model_host and not _model_host(state.settings):  # the evidence would go to OpenAI instead
            raise BadInput(
                f"Run {run_id} began with OPENAI_BASE_URL naming a server at {state.frozen.model_host}. "
                "Set that variable again, then resume."
            )
        else:
            ports = await tools.ports(state.settings, judge=state.frozen.judge, writer=state.frozen.writer)
            runner = Runner(run_id, state, tools.journal, on_event=_logged(on_event))
            result = await runner.run(wrap(ports.perform) if wrap else ports.perform)
    return _ended(tools, result)


def load_state(tools: Toolbox, run_id: str) -> State:
    try:
        return replay(tools.journal.entries(run_id))
    except (IllegalEvent, LookupError) as error:
        raise StorageError(
            f"The events of run {run_id} do not fit together. Try: research audit {run_id} --verify"
        ) from error


def _logged(on_event: OnEvent | None) -> OnEvent | None:
    def both(entry: Entry) -> None:
        facts = entry.event.model_dump(
            include={"action", "round", "step", "by", "target", "decision", "message", "reason"}
        )
        log.info(entry.type, run_id=entry.run_id, seq=entry.seq, **facts)
        if on_event:
            on_event(entry)

    return both if log.wanted() else on_event


def _ended(tools: Toolbox, result: RunResult) -> RunResult:
    if result.status != "paused":
        retire(tools.path, result.run_id)
    return result
