import json
import socket

import pytest
from typer.testing import CliRunner

from adapters.models.store import RANKER
from research.cli.main import app
from tests.support.command import question_file
from tests.support.server import Reply

SECRET = "opensesame-0123456789"


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    """Gives the exit code, and each check as one line. Without settings, no file is named."""
    monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path / "models"))

    def run(*flags, **settings):
        file = [str(question_file(tmp_path, **settings))] if settings else []
        done = CliRunner().invoke(app, ["doctor", *file, *flags, "--json"], catch_exceptions=False)
        assert SECRET not in done.output
        return done.exit_code, [" | ".join(check.values()) for check in json.loads(done.stdout)]

    return run


def about(word, lines):
    return "\n".join(line for line in lines if word in line)


def test_a_new_machine_has_no_problem_and_is_left_as_it_was(doctor, db, tmp_path, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", SECRET)
    monkeypatch.setattr("adapters.formats.ocr.is_installed", lambda: False)
    monkeypatch.setattr("adapters.http.client.Http.fetch", lambda *_, **__: pytest.fail("nothing is to be sent"))
    code, lines = doctor()
    assert code == 0 and not list(tmp_path.iterdir())
    assert "Set: TYPESAFE_API_KEY." in about("Keys | ok", lines) and "TAVILY_API_KEY" in about("Keys | note", lines)
    assert str(db) in about("Database | ok", lines) and "[ocr]" in about("OCR | note", lines)
    assert "downloads it" in about("Models | note", lines)
    assert "No problems." in CliRunner().invoke(app, ["doctor"]).stdout


def test_what_is_broken_is_named_with_its_remedy(doctor, db, tmp_path, server):
    db.parent.mkdir()
    db.write_text("not a database " * 100)
    RANKER.folder(tmp_path / "models").mkdir(parents=True)
    code, lines = doctor(
        judge="auto", private=True, sources=[{"searxng": server.url, "header_env": {"X-A": "NO_SUCH"}}]
    )
    assert code == 1 and "move it away" in about("Database | problem", lines)
    assert "Delete" in about("Models | problem", lines) and "forbids the download" in about("Models | problem", lines)
    assert "NO_SUCH is not set" in about("Keys | problem", lines) and not server.requests


def test_a_bad_config_does_not_hide_the_rest(doctor):
    code, lines = doctor(sorces=["web"])
    assert code == 1 and "did you mean 'sources'" in about("Settings", lines) and about("Database | ok", lines)


def test_a_config_with_columns_is_sound_for_a_batch_and_for_nothing_else(doctor, tmp_path):
    (tmp_path / "vendors").mkdir()
    config = tmp_path / "base.yaml"
    config.write_text('sources: [{docs: "vendors/{Vendor}"}]\ninclude_domains: ["{Website}"]\n')
    code, lines = doctor("--config", str(config))
    assert code == 0 and "vendors: it is there" in about("Servers | ok", lines)
    assert "Only `research batch` fills in a {column}" in about("Settings | problem", doctor(str(config))[1])
    config.write_text('sources: [{docs: "sellers/{Vendor}"}]\n')
    assert "base.yaml:1: docs: there is no" in about("Settings | problem", doctor("--config", str(config))[1])


def test_each_server_gets_its_own_say_and_nothing_is_bought(doctor, serve, monkeypatch, tmp_path):
    good, no_json, paid, model = (serve() for _ in range(4))
    good.routes["/search"], no_json.routes["/search"] = {"results": []}, Reply("", 403)
    model.routes["/v1/models"] = lambda request: Reply({"error": request.headers["authorization"]}, 401)
    monkeypatch.setenv("TAVILY_API_KEY", SECRET)
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{unused.getsockname()[1]}"
        sources = [{"searxng": good.url}, {"searxng": no_json.url}, {"urls": down}, {"tavily": paid.url}]
        code, lines = doctor(sources=[*sources, {"docs": tmp_path}], model={"name": "m", "base_url": f"{model.url}/v1"})
    assert code == 1 and "ok" in about(good.url, lines) and "search.formats" in about(no_json.url, lines)
    assert "Start it" in about(down, lines) and "Set OPENAI_API_KEY" in about("model m", lines)
    assert "costs money" in about(paid.url, lines) and not paid.seen("/search")
    assert about("Servers | ok | docs", lines)


@pytest.mark.parametrize(("name", "said"), [("small", "ok | model small"), ("smal", "lists small, and not this one")])
def test_a_model_is_looked_for_among_those_of_its_server(doctor, server, name, said):
    server.routes["/v1/models"] = {"data": [{"id": "small"}]}
    code, lines = doctor(model={"name": name, "base_url": f"{server.url}/v1"})
    assert code == 0 and about(said, lines) and {request.method for request in server.requests} == {"GET"}


def test_private_mode_holds_for_the_doctor_too(doctor, monkeypatch):
    monkeypatch.setattr("adapters.http.client.Http.fetch", lambda *_, **__: pytest.fail("nothing is to be sent"))
    code, lines = doctor(private=True, sources=[{"searxng": "https://search.example.com"}])
    assert code == 1 and "allow_hosts" in about("Servers | problem", lines)
