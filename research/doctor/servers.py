"""Ask each server that the settings name, through the plug-ins that a run would use. Nothing is spent."""

import asyncio
import os
from collections.abc import Awaitable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from adapters.http.addresses import endpoint, is_loopback
from adapters.http.client import GaveUp, Service
from adapters.http.model_server import KEY, ModelServer
from orchestrator.errors import BadInput, BadReply, BudgetSpent, KeyRejected, ResearchError, ServiceError, explained
from orchestrator.masking import mask_credentials
from orchestrator.masking.addresses import mask_address
from orchestrator.model.settings import Budget, EmbedderSpec, ModelSpec, Settings, SourceSpec
from orchestrator.model.values import Query
from research.batch.template import Template
from research.config.question_file import config_layers, load_settings
from research.doctor import Check
from research.wiring import Toolbox

SECONDS = 30
_ONCE = Service("doctor", timeout=10, tries=1, max_bytes=10_000_000, should_retry=lambda reply: False)
_MOST_ORIGINS = 20
_LISTED = 20
_QUERY = Query(text="weather forecast", origin="question")
_CHAT = "/chat/completions"


def settings_to_check(file: Path | None, config: Path | None) -> Settings:
    """A config alone may be a batch's, whose {column} is checked as a batch does before it reads a row."""
    try:
        return load_settings(file=file, config=config, given={"question": "?"})
    except BadInput:
        if file:
            raise
    return Template(config_layers(config)).base


async def servers(settings: Settings) -> list[Check]:
    """The default sources were named by nobody, and are left alone. The user's database is too."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        async with Toolbox(Path(scratch, "doctor.db")) as tools:
            visit = _Visit(tools, settings)
            named = settings.sources if "sources" in settings.model_fields_set or settings.private else ()
            asked = [(spec.label, visit.source(spec)) for spec in named]
            has_jev = os.environ.get("TYPESAFE_API_KEY", "").strip() and not settings.private
            if settings.judge not in ("auto", "local", "lexical") or (settings.judge == "auto" and has_jev and named):
                judge = settings.judge.replace("auto", "jev")
                asked.append((f"judge {judge}", visit.judge(judge)))
            if settings.model:
                asked.append((f"model {settings.model.name}", visit.model(settings.model)))
            if isinstance(settings.embedder, EmbedderSpec):
                asked.append((f"embedder {settings.embedder.name}", visit.embedder(settings.embedder)))
            checks = await asyncio.gather(*(_checked(label, work) for label, work in asked))
    return checks or [
        Check("Servers", "note", "None is named, so none was asked.", "Give a question file or --config.")
    ]


async def _checked(label: str, work: Awaitable[str]) -> Check:
    try:
        async with asyncio.timeout(SECONDS):
            with explained("it failed"):
                return Check("Servers", "ok", f"{label}: {await work}.")
    except TimeoutError:
        return Check("Servers", "problem", f"{label}: no answer in {SECONDS} s.", "Check its address, or try later.")
    except ResearchError as error:
        told = error if isinstance(error, _Failed) else _Failed(str(error), "")
        found = mask_address(mask_credentials(str(told))).rstrip(".")
        return Check("Servers", "problem" if told.sure else "note", f"{label}: {found}.", told.remedy)


class _Failed(ServiceError):
    def __init__(self, found: str, remedy: str, *, sure: bool = True) -> None:
        super().__init__(found)
        self.remedy, self.sure = remedy, sure


class _Visit:
    """Each method says what it found, or raises `ResearchError`."""

    def __init__(self, tools: Toolbox, settings: Settings) -> None:
        self._tools, self._settings = tools, settings
        self._call = tools.lone_call(settings.model_copy(update={"budget": Budget(usd=0)}))

    async def source(self, spec: SourceSpec) -> str:
        await self._allowed(sources=(spec,))
        source = self._tools.source(spec)
        if not source.traits.sends_queries:
            return await self._reach(source.addresses or spec.texts()) or "it is there"
        if len(source.addresses) == 1:  # at once, where a search would try four times
            await self._reach(source.addresses)
        await source.prepare(self._call)
        try:
            found = await source.search(_QUERY, self._call)
        except BudgetSpent:
            return "it answers; its key was not tried, as a search costs money"
        return f"a search works{found.note and f'. {found.note}'.rstrip('.')}"

    async def judge(self, name: str) -> str:
        await self._allowed(judge=name, model=self._settings.model if name == "model" else None)
        judge = await self._tools.open("judge", name, self._settings)
        return f"{reached}; it was asked nothing" if (reached := await self._reach(judge.addresses)) else "it loads"

    async def model(self, spec: ModelSpec) -> str:
        from adapters.chat.server import ChatServer

        await self._allowed(model=spec)
        chat = ChatServer(spec, self._tools.http, self._tools.progress)
        if chat.is_ollama:
            await chat.look_up(self._call)
            return f"Ollama has it{chat.relay and f', and runs it at {chat.relay}'}"
        await self._reach([chat.url])
        parts, headers = urlsplit(chat.url), ModelServer(spec.name, chat.url, _CHAT, spec.header_env).headers
        url = parts._replace(path=f"{parts.path.removesuffix(_CHAT)}/models").geturl()
        reply = await self._tools.http.send(self._call, _ONCE, "GET", url, headers=headers)
        if reply.status == 401:
            names = " or ".join(spec.header_env.values()) or KEY
            raise KeyRejected(f"its server wants {'another' if headers else 'a'} key ({reply.summary}). Set {names}")
        if reply.status >= 500 and reply.status != 501:
            raise _Failed(f"its server answers {reply.summary}", "Look at the server's log, or try later.")
        try:
            served = [str(entry["id"]) for entry in reply.json()["data"]]
        except (BadReply, LookupError, TypeError):
            advice = "Check its base_url, which usually ends in /v1."
            raise _Failed("its server answers, but lists no models", advice, sure=False) from None
        if spec.name in served:
            return "its server has it"
        # Some servers take any name, and others know aliases that they do not list.
        names = ", ".join(name[:80] for name in served[:_LISTED]) or "none"
        more = f" and {len(served) - _LISTED} more" if len(served) > _LISTED else ""
        raise _Failed(f"its server lists {names}{more}, and not this one", "Check model.name.", sure=False)

    async def embedder(self, spec: EmbedderSpec) -> str:
        await self._allowed(embedder=spec)
        return await self._reach([spec.base_url])

    async def _allowed(self, **part: object) -> None:
        """A run's own check of keys and of `private`, on one part of the settings, so that each gets its say."""
        bare = {"sources": (), "judge": "lexical", "writer": "auto", "model": None, "embedder": "none"}
        await self._tools.check(self._settings.model_copy(update=bare | part))

    async def _reach(self, addresses: Iterable[str]) -> str:
        """One request to each origin, with no credentials. Any reply will do. Empty when there is no address."""
        origins = {"{}://{}/".format(*urlsplit(url)): place for url in addresses if (place := endpoint(url))}
        for origin, (host, _) in list(origins.items())[:_MOST_ORIGINS]:
            try:
                await self._tools.http.send(self._call, _ONCE, "GET", f"{origin}robots.txt")
            except GaveUp as error:
                advice = "Start it, or" if is_loopback(host) else "Check the network and HTTPS_PROXY, and"
                reason = str(error).partition(": ")[2]
                raise _Failed(f"{origin} fails: {reason}", f"{advice} check its address.") from None
        return "it answers" if origins else ""
