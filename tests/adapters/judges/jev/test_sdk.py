"""TypeSafe's own SDK vouches for the stand-in and for our requests, so that neither is only our guess."""

import pytest
import typesafe_sdk
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

from adapters.http.client import Http
from adapters.judges.jev import JevJudge
from orchestrator.model.values import Evidence, Listed, Query, Result
from orchestrator.ports.judge import Brief
from tests.support.calls import LoneCall
from tests.support.jev import KEY, MODEL, PATH, TOO_LARGE, Jev

pytestmark = pytest.mark.anyio


@pytest.fixture
async def jev(server, monkeypatch):
    """A stand-in that has been sent one request of each shape."""
    jev, http = Jev(server).install(monkeypatch), Http()
    judge, brief = JevJudge(http), Brief(question="When are pears pruned?")
    page = {"id": "a", "key": "a", "url": "https://example.org/", "title": "Pears"}
    read = brief.model_copy(update={"evidence": (Evidence(**page, text="In winter."),)})
    candidates = (Query(text="pear calendar", origin="user"),)
    await judge.rank(brief, (Listed(result=Result(**page, snippet="Winter.")),), LoneCall())
    for state, offered in ((read, candidates), (read, ()), (brief, candidates)):
        await judge.assess(state, offered, LoneCall())
    await http.aclose()
    return jev


def client(jev, key=KEY):
    return typesafe_sdk.TypeSafeClient(api_key=key, base_url=jev.server.url, compression=False)


async def test_the_sdks_request_models_accept_our_requests_and_drop_nothing(jev):
    assert len(jev.bodies) == 4
    for body in jev.bodies:
        assert SystemOneRequest.model_validate(body, strict=True).model_dump(exclude_none=True) == body


async def test_the_sdk_sends_the_same_requests_and_accepts_the_stand_ins_replies(jev):
    with client(jev) as sdk:
        for ours in jev.server.seen(PATH):
            reply = sdk.system_one(state=ours.json["state"], questions=ours.json["questions"])
            theirs = jev.server.requests[-1]
            assert (theirs.target, theirs.json) == (ours.target, ours.json)
            assert all(theirs.headers[name] == ours.headers[name] for name in ("Authorization", "Content-Type"))
            assert (reply.model, set(reply.answers)) == (MODEL, set(ours.json["questions"]))
            assert SystemOneResponse.model_validate(jev.answer(ours.json), strict=True).usage.input_tokens > 0


async def test_the_sdk_reads_the_stand_ins_refusals(jev):
    asked = {key: jev.bodies[0][key] for key in ("state", "questions")}
    with client(jev, "another-key") as sdk, pytest.raises(typesafe_sdk.TypeSafeAPIError) as rejected:
        sdk.system_one(**asked)
    jev.trouble = lambda body: TOO_LARGE
    with client(jev) as sdk, pytest.raises(typesafe_sdk.TypeSafeAPIError) as too_large:
        sdk.system_one(**asked)
    assert (rejected.value.status, too_large.value.status) == (401, 400)
