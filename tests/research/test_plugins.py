"""Somebody else's source, judge, writer or format is really used, verifies, and is named when it goes wrong."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import research
from adapters import registry
from research.audit.verify import Verifier
from stores.journal.records import Records
from tests.support import command
from tests.support.lighthouse import page
from tests.support.third_party import FACT

ROOT = Path(__file__).parents[2]
QUESTION = "When does the ferry to Skerry leave?"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Call it with a role and an object of `third_party`, to have a package that offers that under the name `acme`."""

    def forget():
        for cached in (registry._all, registry.names, registry.load):
            cached.cache_clear()

    def offer(role, name, package="acme"):
        (info := site / f"{package}-1.0.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        with (info / "entry_points.txt").open("a") as points:
            points.write(f"[research_loop.{role}s]\nacme = {name if ':' in name else f'third_party:{name}'}\n")
        forget()

    (site := tmp_path / "site").mkdir()
    shutil.copy(ROOT / "tests" / "support" / "third_party.py", site)
    (site / "quits.py").write_text("import sys\nsys.exit('it needs a licence')\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    yield offer
    forget()


def ask(**settings):
    return research.run(QUESTION, **{"sources": ["acme"], "judge": "lexical"} | settings)


def verifies(db, result):
    with closing(Records(db)) as records, closing(Verifier(records)) as verifier:
        return verifier.verify(result.run_id).problems == []


def test_the_example_is_installed_and_run_and_its_run_outlives_it(tmp_path):
    example, site = ROOT / "examples" / "plugin", tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, example], check=True)
    done = command.research("run", example / "question.yaml", "--json", env={"PYTHONPATH": str(site)})
    result = json.loads(done.stdout)
    assert result["status"] == "answered" and "45 days" in result["claims"][0]["citations"][0]["quote"]

    shutil.rmtree(site)
    assert command.research("audit", result["run_id"], "--verify").returncode == 0
    assert "45 days" in command.research("show", result["run_id"]).stdout
    with pytest.raises(research.BadInput, match=r"question\.yaml:4: .*unknown source 'faq'"):
        research.run(example / "question.yaml")


def test_the_recipes_in_the_manual_work_together(install, db, server, tmp_path):
    recipes = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8"))
    (tmp_path / "site" / "recipes.py").write_text("\n".join(recipes))
    roles = {"source": "Intranet", "judge": "TwoSources", "writer": "BestPassage", "format": "subtitles"}
    for role, name in roles.items():
        install(role, f"recipes:{name}")
    server.routes |= {"/find": {"hits": [{"url": f"{server.url}/a", "text": "Ferries"}]}, "/a": page("Ferries", FACT)}
    (film := tmp_path / "film.acme").write_text(f"1\n00:01:02,000 --> 00:01:05,000\n{FACT}\n")
    result = ask(sources=[{"acme": server.url}, {"docs": film}], judge="acme", writer="acme", private=True)
    assert (result.status, result.judge, result.claims[0].text) == ("answered", "acme", FACT)
    assert {(source.id, source.read) for source in result.sources} == {(f"{server.url}/a", True), (film.name, True)}
    assert verifies(db, result)


def test_a_judge_and_a_writer_are_used_and_verify_though_they_count_tokens_and_send_nothing(install, db):
    for role, name in (("source", "Timetable"), ("judge", "Clockwatcher"), ("writer", "Herald")):
        install(role, name)
    result = ask(judge="acme", writer="acme")
    assert (result.status, result.judge, result.usage.tokens) == ("answered", "acme", 12)
    assert [source.url for source in result.sources] == ["timetable:1"]  # the lexical judge reads both
    assert [claim.text for claim in result.claims] == [f"Hear: {FACT}"]  # less the one with a false quote
    assert result.claims[0].citations[0].screening == "local-only"  # whatever it vetted, it is not Jev
    assert verifies(db, result)


def test_a_format_is_used_for_its_ending(install, db, tmp_path):
    install("format", "backwards")
    (papers := tmp_path / "papers").mkdir()
    (papers / "ferries.acme").write_text(f"Winter\n{FACT}"[::-1])
    result = ask(sources=[{"docs": papers}])
    assert [(c.quote, c.where) for c in result.claims[0].citations] == [(FACT, "line 1")]
    assert verifies(db, result)


@pytest.mark.parametrize("name", ["raising", "bad_format", "nowhere:read"])
def test_a_format_that_fails_is_named_with_the_file_and_the_others_are_read(install, tmp_path, name):
    install("format", name)
    (papers := tmp_path / "papers").mkdir()
    (papers / "fares.acme").write_text("Fares")
    (papers / "times.txt").write_text(FACT)
    result = ask(sources=[{"docs": papers}])
    assert result.claims and any("fares.acme" in gap and "format 'acme'" in gap for gap in result.gaps), result.gaps


@pytest.mark.parametrize(
    ("role", "name", "cause"),
    [
        ("source", "nowhere:Source", "failed to import: ModuleNotFoundError"),
        ("source", "quits:Source", "failed to import: SystemExit: it needs a licence"),
        ("source", "raising", "is not a subclass of research.plugins.SourcePlugin"),
        ("source", "SetupRaises", "could not be set up: KeyError"),
        ("source", "OptionsRaise", "could not read its options: KeyError"),
        ("source", "TraitsAreRubbish", "gave dict where Traits is due"),
        ("judge", "Herald", "is not a subclass of research.plugins.JudgePlugin"),
        ("judge", "OpenGivesRubbish", "gave list where Plugin is due"),
        ("writer", "Missing", "failed to import: AttributeError"),
    ],
)
def test_one_that_cannot_be_set_up_is_refused_by_name(install, role, name, cause):
    install(role, name)
    source = {"acme": None, "line": 2} if name == "OptionsRaise" else "acme"
    with pytest.raises(research.BadInput, match=f"The {role} 'acme' .*{cause}"):
        ask(**{"sources": [source]} if role == "source" else {"sources": [{"docs": ROOT / "LICENSE"}], role: "acme"})


@pytest.mark.parametrize(
    ("role", "name", "status", "cause"),
    [
        ("source", "SearchRaises", "paused", "KeyError: 'oops'"),
        ("source", "SearchGivesRubbish", "paused", "gave list where Found is due"),
        ("source", "ResultsAreRubbish", "paused", "gave dict where Result is due"),
        ("source", "ReadRaises", "no_evidence", "KeyError: 'oops'"),
        ("source", "ReadGivesRubbish", "no_evidence", "gave list where Page is due"),
        ("judge", "RankGivesRubbish", "answered", "gave list where Ranking is due"),
        ("judge", "TakeGivesRubbish", "no_evidence", "gave str where Scored is due"),
        ("judge", "AssessGivesNoNumber", "answered", "finite number"),
        ("writer", "WriteRaises", "paused", "KeyError: 'oops'"),
        ("writer", "WriteGivesRubbish", "paused", "gave list where Draft is due"),
    ],
)
def test_one_that_fails_in_a_run_is_named_in_the_gaps_and_the_run_verifies(install, db, role, name, status, cause):
    install(role, name)
    if role != "source":
        install("source", "Timetable")
    result = ask(**{} if role == "source" else {role: "acme"})
    assert result.status == status and any("acme" in gap and cause in gap for gap in result.gaps), result.gaps
    assert verifies(db, result)


def test_a_run_whose_plug_in_has_gone_says_which_it_needs_to_resume(install, monkeypatch):
    install("source", "SearchRaises")
    paused = ask()
    monkeypatch.delenv("PYTHONPATH")
    done = command.research("resume", paused.run_id)
    assert done.returncode == 2 and "Error: The source 'acme' is not installed" in done.stderr


def test_two_packages_cannot_share_a_name(install):
    install("source", "Timetable")
    install("source", "Timetable", package="rival")
    with pytest.raises(research.BadInput, match=r"comes from both \w+ 1\.0 and \w+ 1\.0"):
        ask()
