"""Talk to the machine with no outside: give it outcomes, and see what it asks for."""

from dataclasses import replace

from adapters import registry
from orchestrator.machine import after_crash, evolve, next_actions
from orchestrator.model import events as ev
from orchestrator.model.actions import Record
from orchestrator.model.settings import Settings
from orchestrator.model.state import State
from orchestrator.model.values import Draft, DraftClaim, Query, Quote, Ranking, Result, Score, Scored, Verdict
from orchestrator.policy.rules import RULES

ENGINE = {"searxng": "http://engine.example"}


def hit(name, **fields):
    url = f"https://{name}.example/"
    return Result(**{"id": url, "url": url, "key": url, "title": name, "snippet": f"about {name}"} | fields)


def first_event(settings, judge, sensitive=False):
    traits = tuple(
        registry.load("source", spec.kind).traits.model_copy(
            update={"confidential": True} if spec.options.get("header_env") else {}
        )
        for spec in settings.sources
    )
    writer = "model" if settings.model and not sensitive else "extractive"
    frozen = {"traits": traits, "writer": writer, "remote": tuple({judge, writer} & {"jev", "model"}), "rules": RULES}
    return ev.RunStarted(run_id="r", settings=settings, judge=judge, today="2026-01-15", sensitive=sensitive, **frozen)


class Conversation:
    def __init__(self, judge="jev", sensitive=False, **settings):
        settings = Settings.model_validate({"question": "who keeps the light", "sources": [ENGINE]} | settings)
        self.state, self.events, self.waiting, self.started = State(), [], [], []
        self.tell(first_event(settings, judge, sensitive))

    def tell(self, *events):
        for event in events:
            self._fold(event)
        while actions := next_actions(self.state):
            for action in actions:
                self._fold(action.event if isinstance(action, Record) else action.started())
            works = [action for action in actions if not isinstance(action, Record)]
            self.waiting += works
            self.started += works

    def _fold(self, event):
        self.state = evolve(self.state, event)
        self.events.append(event)
        self.waiting = [work for work in self.waiting if work.id in self.state.in_flight]

    @property
    def next(self):
        return self.waiting[0]

    @property
    def result(self):
        return self.state.result

    def recorded(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def time_passes(self, seconds):
        self.state = replace(self.state, seconds=self.state.seconds + seconds)

    def restart(self):
        self.tell(*after_crash(self.state))

    def finds(self, *results, work=None):
        work = work or self.next
        marks = {"source": work.source, "confidential": self.state.frozen.traits[work.source].confidential}
        hits = [hit(result) if isinstance(result, str) else result for result in results]
        self.tell(ev.Searched(action=work.id, results=tuple(result.model_copy(update=marks) for result in hits)))

    def fails(self, cause="service", message="it is down", work=None):
        work = work or self.next
        self.tell(ev.Failed(action=work.id, by=work.by, cause=cause, message=message))

    def ranks(self, irrelevant=(), planted=(), work=None):
        work = work or self.next
        scores = {
            item.result.key: Score(
                relevance=0.1 if item.result.title in irrelevant else 0.9,
                injection=0.9 if item.result.title in planted else 0.0,
            )
            for item in work.listed
        }
        order = tuple(key for key, score in scores.items() if score.relevance > 0.5)
        self.tell(ev.Ranked(action=work.id, by=work.by, ranking=Ranking(order=order, scores=scores)))

    def opens(self, text=None, at=None, work=None):
        work = work or self.next
        result = work.listed.result
        passages = (Scored(text=text or f"the page of {result.title} says so", score=0.8),)
        read = {"key": result.key, "url": at or result.url, "title": result.title, "digest": "0", "passages": passages}
        self.tell(ev.PageRead(action=work.id, **read))

    def does_not_open(self, work=None, **how):
        work = work or self.next
        result = work.listed.result
        self.tell(
            ev.ReadFailed(action=work.id, key=result.key, url=result.url, attempt=work.attempt, reason="503", **how)
        )

    def reads_all(self):
        while self.state.phase == "read":
            self.opens()

    def judges(self, sufficiency, pick=None, work=None, **verdict):
        work = work or self.next
        verdict = Verdict(sufficiency=sufficiency, next_query=pick, **verdict)
        self.tell(ev.Assessed(action=work.id, by=work.by, verdict=verdict))

    def proposes(self, *texts, confidential=False, work=None):
        work = work or self.next
        queries = tuple(Query(text=text, origin="model", confidential=confidential) for text in texts)
        self.tell(ev.Proposed(action=work.id, by=work.by, queries=queries))

    def writes(self, claims=1, work=None, **draft):
        work = work or self.next
        quoted = (DraftClaim(text=p.text, quotes=(Quote(evidence=p.id, text=p.text),)) for p in work.brief.evidence)
        self.tell(ev.Written(action=work.id, by=work.by, draft=Draft(claims=tuple(quoted)[:claims], **draft)))

    def plays_round(self, *results, sufficiency=0.1, pick=None):
        while self.state.phase == "search":
            self.finds(*results)
        if self.state.phase == "rank":
            self.ranks()
        self.reads_all()
        self.judges(sufficiency, pick)
