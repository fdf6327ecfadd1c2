"""The model's jobs: to point at the passages that answer, to guess the words that documents use, and to plan."""

from functools import partial
from typing import Self

from adapters.chat.model import ChatModel, Length
from adapters.services import Services
from adapters.writers.model import outlines
from adapters.writers.model.prompts import answer_prompt, queries_prompt
from adapters.writers.model.replies import read_answer, read_queries
from orchestrator.model.family import Topic
from orchestrator.model.rules import query_key
from orchestrator.model.settings import Budget, Settings
from orchestrator.model.values import Draft, Query
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment, WriterPlugin
from orchestrator.quoting.model_text import clean, tells_what_is_missing

ANSWER_LENGTH = Length(local=3400, hosted=12_000)
QUERIES_LENGTH = Length(local=1400, hosted=4000)
MAX_QUERIES = 5
MAX_QUERY = 300
_CUT_SHORT = "The model server seems to have read only part of the passages: its context is below model.context_tokens."
_NOT_ASKED = "A small model is not asked to write from too little evidence, since it always claims something."


class ModelWriter(WriterPlugin):
    def __init__(self, model: ChatModel) -> None:
        self._model, self._bounded = model, model.server.is_ollama
        self.addresses = model.server.addresses

    @classmethod
    async def open(cls, settings: Settings, services: Services) -> Self:
        return cls(ChatModel.shared(settings, services, "writer"))

    async def prepare(self, call: Call) -> None:
        await self._model.prepare(call)

    def check_budget(self, budget: Budget) -> None:
        self._model.check_budget(budget)

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        small = await self._model.server.runs_small_model(call)
        if small and not assignment.enough:
            return Draft(gaps=(_NOT_ASKED,))
        choices = call.settings.choices
        build = partial(answer_prompt, brief, assignment, choices, call.today, bounded=self._bounded, small=small)
        asked = await self._model.ask(build, ANSWER_LENGTH, call, again=bool(assignment.problem))
        evidence = {item.id: item for item in brief.evidence}
        draft = read_answer(asked.content, {name: evidence[sent.id] for name, sent in asked.prompt.passages.items()})
        shown = "\n".join(sent.text for sent in asked.prompt.passages.values())
        gaps = [gap for gap in draft.gaps if tells_what_is_missing(gap, brief.question, shown)]
        gaps += [_CUT_SHORT] * asked.was_cut
        # A small model's is often any phrase of its passage. A figure can be checked, and a phrase cannot.
        short = None if small and not any(map(str.isdigit, draft.short_answer or "")) else draft.short_answer
        return draft.model_copy(update={"short_answer": short, "gaps": tuple(gaps), "model": asked.model})

    async def outline(self, brief: Brief, call: Call) -> tuple[Topic, ...]:
        most = call.settings.max_sections
        build = partial(outlines.outline_prompt, brief, most, bounded=self._bounded)
        return outlines.read_outline(
            (await self._model.ask(build, outlines.LENGTH, call)).content, brief.question, most
        )

    async def propose(self, brief: Brief, retired: tuple[Query, ...], call: Call) -> tuple[Query, ...]:
        build = partial(queries_prompt, brief, retired, bounded=self._bounded)
        asked = await self._model.ask(build, QUERIES_LENGTH, call)
        texts = (clean(text, brief.question, known=text) for text in read_queries(asked.content))
        old = {query_key(query.text) for query in (*brief.tried, *retired)}
        new = dict.fromkeys(text for text in texts if 0 < len(text) <= MAX_QUERY and query_key(text) not in old)
        return tuple(Query(text=text, origin="model") for text in new)[:MAX_QUERIES]
