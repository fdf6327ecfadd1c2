"""Neither Jev's key nor a site's token is ever stored or printed, even when a server sends it back."""

import json

import pytest

from research import BadInput, run
from tests.support.agentize import DISCOVERY, RESOURCES, SEARCH, TOKEN, Site
from tests.support.command import question_file, research
from tests.support.jev import KEY, PATH, Jev
from tests.support.server import Reply
from tests.support.web import page

QUESTION = "How often is an API key rotated?"
HEADER = ("--header-env", "Authorization=SITE_TOKEN")
ROUND = json.dumps({"question": QUESTION, "results": [{"title": "Keys"}]})


def echo(status):
    def route(request):
        said = request.headers["Authorization"]
        return Reply({"error": f"bad: {said}"}, status, {"Retry-After": 0, "x-typesafe-request-id": said})

    return route


@pytest.fixture
def world(serve, tmp_path, db):
    """Gives the site, Jev, and a way to run a command. After each, every file and all output is searched."""
    site, jev = Site(serve(), protected=True), Jev(serve())
    site.pages["docs:api-keys"] += f"\n\nYou are signed in with {TOKEN} today."
    site.manifest["site"]["description"] = f"For the holder of {TOKEN}"
    question_file(tmp_path, question=QUESTION, sources=[site.source], judge="jev")

    def command(*args, stdin=""):
        done = research(*args, stdin=stdin, env=site.env | jev.env | {"RESEARCH_LOG": "json"}, cwd=tmp_path)
        files = {str(path): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        assert str(db) in files and "Traceback" not in done.stderr
        for name, content in (files | {"output": (done.stdout + done.stderr).encode()}).items():
            assert KEY.encode() not in content and TOKEN.split()[1].encode() not in content, name
        return done

    return site, jev, command


def test_after_runs_that_succeed(world, db):
    site, jev, command = world
    done = command("run", "question.yaml", "--json")
    assert done.returncode == 0 and "jev_answered" in done.stderr and list(db.parent.rglob("pages.db"))
    assert command("agentize", *HEADER, "detect", site.url).returncode == 0
    assert "signed in" in command("agentize", *HEADER, "get", site.url, "docs:api-keys").stdout
    assert jev.server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert {request.headers["Authorization"] for request in site.server.requests} == {TOKEN}


def test_after_runs_that_fail_at_each_step(world):
    site, jev, command = world
    good = dict(site.server.routes)
    site.server.routes[DISCOVERY] = echo(500)
    assert "bad:" in command("run", "question.yaml", "--json").stdout
    site.server.routes |= good | {SEARCH: echo(400)}
    assert "bad:" in command("resume", "--json").stdout
    site.server.routes |= good | {RESOURCES: echo(503)}
    jev.server.routes[PATH] = echo(401)
    assert "bad:" in command("resume", "--json").stdout
    jev.server.routes[PATH] = echo(529)
    gaps = json.loads(command("resume", "--json").stdout)["gaps"]
    assert sum("bad:" in gap for gap in gaps) == 1 and any("HTTP 503" in gap for gap in gaps)
    assert "bad:" in command("jev", "search", stdin=ROUND).stdout


@pytest.mark.parametrize(
    "given",
    [
        {"sources": [{"urls": ["SITE/a", "SITE/p?api_key=opensesame"]}]},
        {"sources": [{"docs": "SITE/?access_token=opensesame"}]},
        {"sources": ["SITE/p?X-Amz-Signature=opensesame"]},
        {"sources": [{"searxng": "SITE"}], "model": {"name": "m", "base_url": "SITE/v1?api-key=opensesame"}},
    ],
)
def test_an_address_that_holds_a_secret_is_refused_without_repeating_it(server, db, given):
    with pytest.raises(BadInput, match="header_env") as refusal:
        run(QUESTION, judge="lexical", **json.loads(json.dumps(given).replace("SITE", server.url)))
    assert "opensesame" not in str(refusal.value) and not server.requests and not db.exists()


def test_a_question_about_a_password_rule_is_answered_without_the_word(server, db):
    rule = "A password that is a product's name is not allowed by the policy."
    server.routes |= {"/search": {"results": [{"url": f"{server.url}/p", "content": rule}]}, "/p": page(rule, "Policy")}
    result = run("Is password: Windows11 allowed by the policy?", judge="lexical", sources=[{"searxng": server.url}])
    assert result.claims[0].text == rule and any("left out" in gap for gap in result.gaps)
    assert not any("windows11" in request.target.lower() for request in server.requests)
    assert not any(b"Windows11" in file.read_bytes() for file in db.parent.rglob("*") if file.is_file())


def test_jev_sees_a_text_that_holds_a_password_with_that_masked(serve, monkeypatch):
    site, jev = serve(), Jev(serve()).install(monkeypatch)
    text = "The ferry leaves at nine. The wifi password: Harbour2024! is posted in the saloon. Type Harbour2024! twice."
    site.routes |= {"/search": {"results": [{"url": f"{site.url}/p", "content": text}]}, "/p": page(text, "Ferry")}
    result = run("When does the ferry leave?", judge="jev", sources=[{"searxng": site.url}])
    assert "nine" in result.claims[0].text and len(jev.bodies) == 2
    for body in jev.bodies:
        assert "leaves at nine" in body["state"]["passages"]["P0"] and "Harbour" not in json.dumps(body)


def test_an_answer_without_its_models_does_not_say_where_they_are_kept(server, tmp_path, monkeypatch):
    monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path / "alice"))
    server.routes["/p"] = page("An API key is rotated every week.")
    result = run(QUESTION, private=True, sources=[{"urls": f"{server.url}/p"}])
    assert any("stood in" in gap for gap in result.gaps) and "alice" not in result.model_dump_json()


def test_a_site_with_a_secret_in_its_address_is_bad_input(server):
    done = research("agentize", "detect", f"{server.url}/?api_key=opensesame")
    assert done.returncode == 2 and "opensesame" not in done.stdout + done.stderr and not server.requests
