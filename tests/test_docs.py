"""The manual stays true: its generated parts are current, its links lead somewhere, and its first command works."""

import os
import re
from pathlib import Path

import pytest

import research
from orchestrator.machine import TRANSITIONS
from orchestrator.model.events import Paused
from orchestrator.model.settings import Settings
from research.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def phases():
    moves = [(phase, event.type, after) for phase, row in TRANSITIONS.items() for event, after in row.items()]
    moves += [("paused", "resumed", phase) for phase, row in TRANSITIONS.items() if Paused in row]
    lines = (f"    {before} --> {after}: {event}" for before, event, after in moves)
    return "\n".join(["```mermaid", "stateDiagram-v2", *lines, "```"])


def commands():
    rows = (f"| `research {name}` | {summary.rstrip('.')} |" for name, summary in COMMANDS.items())
    return "\n".join(["| Command | Does |", "|---|---|", *rows])


@pytest.mark.parametrize(("name", "make"), [("architecture.md", phases), ("commands.md", commands)])
def test_a_generated_part_is_current(name, make):
    page = ROOT / "docs" / name
    before, marker, rest = page.read_text(encoding="utf-8").partition(f"<!-- generated: {make.__name__} -->\n")
    current = f"{before}{marker}{make()}\n{rest[rest.index('<!-- end -->') :]}"
    if os.environ.get("RENEW_DOCS"):
        page.write_text(current, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == current, "renew it with RENEW_DOCS=1"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "question-file.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


def test_ci_runs_the_readme_test_command():
    (line,) = (line for line in PAGES[0].read_text(encoding="utf-8").splitlines() if "bin/pytest" in line)
    assert line in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()


def test_the_first_example_is_answered_from_the_manual():
    result = research.run(ROOT / "examples" / "question.yaml", judge="lexical")
    assert result.status == "answered"
    assert any("retried once" in claim.text for claim in result.claims)
    assert not [gap for gap in result.gaps if "architecture" in gap]
