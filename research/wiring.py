"""From the names in a run's settings to its plug-ins, made, checked and ready. `Toolbox.ports` is the way in."""

import asyncio
import os
import secrets
import time
from dataclasses import astuple
from itertools import count
from typing import Any

from adapters import registry
from orchestrator.calls import ActionCall
from orchestrator.errors import BadInput, ServiceError, explained
from orchestrator.model.events import Entry, Event
from orchestrator.model.settings import EmbedderSpec, Settings, SourceSpec
from orchestrator.model.values import Traits
from orchestrator.perform import Ports
from orchestrator.ports.plugin import Plugin, returned
from orchestrator.ports.progress import Progress, silent
from orchestrator.ports.source import SourcePlugin
from orchestrator.quoting.support import Weigh
from orchestrator.runner import storable, timestamp
from research.resources import Resources
from stores.journal.family import tool_prefix


class Toolbox(Resources):
    """Runs that use it share their plug-ins, and with them connections, rate limits, manifests, pages and indexes."""

    def __init__(
        self, db: str | os.PathLike[str] | None = None, progress: Progress = silent, *, patient: bool = False
    ) -> None:
        super().__init__(db, progress, patient=patient)
        self._sources: dict[str, SourcePlugin] = {}
        self._opened: dict[tuple[str, str, str, bool], Any] = {}
        self._preparing = asyncio.Lock()

    async def ports(
        self, settings: Settings, *, judge: str = "", writer: str = "", sensitive: bool = False, run_id: str = ""
    ) -> Ports:
        """Check the settings, bring indexes up to date and load models. None of it counts as working time.

        A run that has begun names its `judge` and `writer`. A `sensitive` one gets none that is remote.
        What this sends is listed with the requests of `run_id`.
        """
        await self.check(settings, judge=judge, writer=writer, run_id=run_id)
        judge, notes = (judge, ()) if judge else await self._choose_judge(settings, sensitive)
        writer = writer or _writer_named(settings)
        if sensitive and registry.load("writer", writer).remote:
            writer = "extractive"
        sources = [self.source(spec) for spec in settings.sources]
        async with self._preparing:
            for spec, source in zip(settings.sources, sources, strict=True):
                with explained(f"The source '{spec.label}' failed"):
                    await source.prepare(self.lone_call(settings.model_copy(update={"judge": judge}), run_id))
        judges = {name: await self.open("judge", name, settings) for name in (judge, "lexical")}
        stand_in = judges[judge].stand_in
        try:
            judges[stand_in] = await self.open("judge", stand_in, settings)
        except ServiceError:
            stand_in = "lexical"
        writers = {name: await self.open("writer", name, settings) for name in (writer, "extractive")}
        with explained(f"The judge '{judge}' failed"):
            notes += await judges[judge].load(settings)
            await judges[stand_in].load(settings)
        entailer = None if judge == "lexical" else _entailer
        return Ports(sources, judges, writers, judge, writer, notes, stand_in, entailer)

    async def check(self, settings: Settings, *, judge: str = "", writer: str = "", run_id: str = "") -> None:
        """Refuse what cannot work (a missing key, a service that `private` forbids) before anything is spent."""
        sources = {f"the source '{spec.label}'": self.source(spec) for spec in settings.sources}
        outside: dict[str, Any] = {what: s for what, s in sources.items() if s.traits.sends_queries or s.addresses}
        if (judge := judge or settings.judge) != "auto" and registry.load("judge", judge).remote:
            outside[f"the judge '{judge}'"] = await self.open("judge", judge, settings)
        if registry.load("writer", writer := writer or _writer_named(settings)).remote:
            what = f"the model '{settings.model.name}'" if settings.model else f"the writer '{writer}'"
            outside[what] = await self.open("writer", writer, settings)
            with explained(f"The writer '{writer}' failed", BadInput):
                outside[what].check_budget(settings.budget)
        if isinstance(settings.embedder, EmbedderSpec):
            from adapters.embedders.server import ServerEmbedder

            outside[f"the embedder '{settings.embedder.name}'"] = ServerEmbedder(settings.embedder, self.http)
        for what, plugin in outside.items() if settings.private else ():
            from adapters.http.addresses import check_private_mode

            for address in plugin.addresses or ("a place that it does not name",):
                check_private_mode(address, settings, what)
        for what, plugin in outside.items():
            if isinstance(plugin, Plugin):
                with explained(f"Preparing {what} failed", BadInput):
                    await plugin.prepare(self.lone_call(settings, run_id))

    def source(self, spec: SourceSpec) -> SourcePlugin:
        if (key := spec.model_dump_json()) not in self._sources:
            plugin = registry.load("source", spec.kind)
            with explained(f"The source '{spec.label}' could not be set up", BadInput):
                source = plugin(plugin.Options.model_validate(spec.given), self)
                returned(source.traits, Traits)
            self._sources[key] = source
        return self._sources[key]

    async def open(self, role: registry.Role, name: str, settings: Settings) -> Any:
        """A judge or writer. A failure is kept too, so that a batch does not try a download again for every row."""
        key = (role, name, repr((settings.model, settings.embedder)), settings.private)
        async with self._preparing:
            if key not in self._opened:
                try:
                    with explained(f"The {role} '{name}' could not be set up", BadInput):
                        plugin = registry.load(role, name)
                        self._opened[key] = returned(await plugin.open(settings, self), Plugin)
                except ServiceError as error:
                    self._opened[key] = error
        if isinstance(opened := self._opened[key], ServiceError):
            raise opened
        return opened

    async def _choose_judge(self, settings: Settings, sensitive: bool) -> tuple[str, tuple[str, ...]]:
        """Settle `auto`, and say why where it is not the best judge."""
        has_key = bool(os.environ.get("TYPESAFE_API_KEY", "").strip()) and not settings.private and not sensitive
        name = settings.judge if settings.judge != "auto" else "jev" if has_key else "local"
        if sensitive and registry.load("judge", name).remote:
            return "lexical", ()
        try:
            await self.open("judge", name, settings)
        except ServiceError as error:
            why = str(error).rstrip(".")
            if settings.judge != "auto":
                raise (BadInput if settings.private else ServiceError)(f"{why}.") from error
            return "lexical", (f"The lexical judge stood in for the {name} one: {why}.",)
        return name, ()

    def lone_call(self, settings: Settings, preparing: str = "") -> ActionCall:
        """For work outside a run, such as `preparing` one. Its requests are journaled under an id of their own."""
        name, seq = tool_prefix(preparing) + secrets.token_hex(6), count(1)

        async def commit(event: Event) -> None:
            await self.journal.append([Entry(name, next(seq), timestamp(time.time()), 0.0, storable(event))])

        return ActionCall("tool", settings, time.strftime("%Y-%m-%d"), commit)


def _writer_named(settings: Settings) -> str:
    return settings.writer if settings.writer != "auto" else "model" if settings.model else "extractive"


async def _entailer() -> Weigh:
    """Only the local judge downloads it, and that before a run."""
    from adapters.models.store import ENTAILER

    entailer = await ENTAILER.aget(download=False)
    return lambda text, claim: astuple(entailer.weigh(text, claim))
