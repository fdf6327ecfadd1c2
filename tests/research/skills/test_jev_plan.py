"""`search-plan`, row by row of the skill's table."""

import json

import pytest

from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings
from research.skills.jev_plan import advise, parse_plans
from research.wiring import Toolbox
from tests.support.command import research
from tests.support.jev import Jev
from tests.support.server import Reply

SECRET = "ghp_" + "R7kQ2mXv9LpT4nWc8ZbY3hJd6FsG1aEu5NoK"
SOURCES = [{"id": "src-news", "description": "Newspapers"}, {"id": "src-docs", "description": "The manual"}]
PLANS = [
    {"id": "plan-a", "query": "outage today", "sources": ["src-news"], "time_range": "day"},
    {"id": "plan-b", "query": " mail to ann@example.org ", "sources": ["src-docs", "src-news"], "time_range": "any"},
]
GIVEN = {"question": "Why can ann@example.org get no mail?", "sources": SOURCES, "plans": PLANS}


def picks(choice, confidence):
    odds = {"p0": 0.1, "p1": 0.8, "none": 0.1}
    return {"answers": {"plan": {"type": "choice", "choice": choice, "confidence": confidence, "probabilities": odds}}}


async def advice(**fields):
    async with Toolbox() as tools:
        return await advise(parse_plans(json.dumps(GIVEN | fields).encode(), 30), tools, 30, Settings(question="?"))


def test_the_command_gives_the_callers_own_plan_and_jev_hears_no_id_or_address(server):
    jev = Jev(server, trouble=lambda body: picks("p1", 0.65))
    done = research("jev", "search-plan", "--timeout", 30, stdin=json.dumps(GIVEN), env=jev.env)
    fixed = {"schema": "jev.search_plan_v1", "executed": False, "status": "ok", "jev_called": True}
    assert json.loads(done.stdout) == fixed | {"plan": PLANS[1], "reason": "chosen", "confidence": 0.65}
    (body,) = jev.bodies
    assert list(body["state"]) == ["question"] and list(body["questions"]["plan"]["criteria"]) == ["p0", "p1", "none"]
    assert "Newspapers" in jev.heard and not any(word in jev.heard for word in ("ann@", "src-", "plan-"))


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("reply", "due"),
    [
        (picks("none", 0.9), ("ok", "none_suitable", 0.9)),
        *((picks(*p), ("unknown", "unusable_or_low_confidence", None)) for p in (("p1", 0.64), ("p1", 2), ("p7", 1))),
        *((r, ("unknown", "jev_unavailable_or_unusable", None)) for r in (picks("p1", None), Reply({}, 503), "<p>")),
    ],
)
async def test_no_plan_is_advised_unless_jev_is_sure_of_one_and_it_is_asked_once(server, monkeypatch, reply, due):
    jev = Jev(server, trouble=lambda body: reply).install(monkeypatch)
    got = await advice()
    assert ((got.status, got.reason, got.confidence), got.plan, len(jev.bodies)) == (due, None, 1)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"private": True}, "private_or_sensitive_not_sent"),
        ({"plans": [PLANS[0] | {"query": SECRET}]}, "private_or_sensitive_not_sent"),
        ({"sources": [SOURCES[0], SOURCES[1] | {"description": SECRET}]}, "private_or_sensitive_not_sent"),
        ({"sources": [SOURCES[0], SOURCES[1] | {"description": SECRET}], "plans": PLANS[:1]}, "single_caller_plan"),
    ],
)
async def test_what_is_private_or_has_one_plan_is_not_sent(server, monkeypatch, fields, reason):
    jev = Jev(server).install(monkeypatch)
    got = await advice(**fields)
    assert (got.reason, got.jev_called, jev.bodies) == (reason, False, [])


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"question": " "}, "question: it is empty"),
        ({"private": "yes"}, "private"),
        ({"results": []}, "no such key"),
        ({"plans": PLANS[:1] * 2}, "an id is given twice"),
        ({"sources": SOURCES[:1]}, "not listed"),
        ({"plans": [PLANS[0] | {"time_range": "hour"}]}, "time_range"),
    ],
)
def test_bad_input_is_named(fields, said):
    with pytest.raises(BadInput, match=said):
        parse_plans(json.dumps(GIVEN | fields).encode(), 3)


def test_a_timeout_past_30_seconds_exits_2():
    done = research("jev", "search-plan", "--timeout", 31, stdin=json.dumps(GIVEN))
    assert (done.returncode, json.loads(done.stdout)["error"]) == (2, "invalid_request")
