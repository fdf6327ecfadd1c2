"""A question file means the same however it was saved or typed, and a wrong one names its file, line and cause."""

import json
import random
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from orchestrator.errors import BadInput
from research.config.json_schema import question_schema
from research.config.question_file import load_settings
from tests.support.command import research

ROOT = Path(__file__).parents[3]
CLEAN = "question: Wie hoch sind Windräder?\nsources:\n  - docs: manuals\n  - web\njudge: lexical\ntop_k: 4\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "manuals").mkdir()

    def load(content, **others):
        (tmp_path / "q.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(file=tmp_path / "q.yaml", **others)

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n"),
        f"# mine\n---\n{CLEAN}model:\nqueries:\n---\n",
        CLEAN.replace("question", "Question").replace("docs", "DOCS").replace("web", "Web").replace("lex", "Lex"),
        CLEAN.replace("4", '"4"  # a few'),
        CLEAN.replace("manuals", "./manuals/"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, content):
    assert load(content) == load(CLEAN)


def test_text_stays_as_it_was_typed(load):
    settings = load("question: 1.10\nqueries: [007, 2024-01-01, no]\nmodel: m\nchoices: [Yes, false]")
    assert (settings.question, settings.queries, settings.choices) == (
        "1.10",
        ("007", "2024-01-01", "no"),
        ("Yes", "false"),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question: a\n\nmax_round: 2", "3: unknown key 'max_round' (did you mean 'max_rounds'?)"),
        ("question: a\nembedder: multilinqual", "2: embedder: unknown embedder 'multilinqual' (did you mean 'multi"),
        ("question: a\nembedder:\n  name: m", "2: 'embedder.base_url' is missing"),
        ("question: a\nembedder:\n  name: m\n  baseurl: x", "4: unknown key 'baseurl' (did you mean 'base_url'?)"),
        ("qestion: a", "1: unknown key 'qestion' (did you mean 'question'?)"),
        ("question: a\nbudget:\n  token: 5", "3: unknown key 'token' (did you mean 'tokens'?)"),
        (
            "question: a\nsources:\n  - web\n  - wikpedia",
            "4: sources: unknown source 'wikpedia' (did you mean 'wikipedia'?)",
        ),
        ("question: a\nsources:\n  - docs: nowhere", "3: docs: there is no file or folder"),
        ("question: a\nsources:\n  - searxng: localhost:8888", "3: sources: 'localhost:8888' is not an address"),
        ("question: a\nsources:\n  - docs", "3: sources: the source 'docs' needs a path"),
        ("question: a\nsources:\n  docs: manuals\n  web:", "2: sources: 'docs' and 'web' are two sources"),
        ("question: a\nsources:\n  - ./manuals", "3: sources: a path needs its kind, as in 'docs: ./manuals'"),
        ("question: a\nsources:\n  - https://a.example", "3: sources: an address needs its kind"),
        ("question: a\nsources:\n  - docs:manuals", "with a space after the colon"),
        ("question: a\nsources:\n  - docs: [manuals, b]", "3: sources: 'docs' takes one value"),
        ("question: a\nsources: web, wikipedia", "2: sources: these are several values"),
        ("question: a\nsources:\n  - urls: http://a.example, http://b.example", "these are several values"),
        ("question: a\nexclude_domains: a.example,b.example", "2: exclude_domains: these are several values"),
        ("question: a\nexclude_domains: [a.*]", "2: exclude_domains: 'a.*' is not a domain"),
        ("question: a\nmodel: m\nchoices: yes, no", "3: choices: these are several values"),
        ("question: a\nsources: []", "2: sources: is empty"),
        ("question: a\ntop_k: many", "2: top_k: should be a whole number"),
        ("question: a\nmax_rounds: 0", "2: max_rounds: should be greater than or equal to 1"),
        ("question: a\njudge: gpt", "2: judge: unknown judge 'gpt' (known: auto, jev, lexical, local, model)"),
        ("question: a\nlimits: {per_minute: {jve: 5}}", "2: limits.per_minute: unknown service 'jve'"),
        ("question: a\ntop_k: 1\nTop_K: 2", "3: 'Top_K' is given twice (first on line 2)"),
        ("question: SQLite: what is it?", "1: mapping values are not allowed here"),
        ("question: Is issue #12 fixed?", "1: ' #' starts a comment"),
        ('question: "open\ntop_k: 2\njudge: local', "1: while scanning a quoted scalar"),
        ("question: a\nsources:\n\t- web", "3: a tab"),
        ('question: a\nsources: {docs: "C:\\Users"}', "2: a backslash"),
        ("top_k: 2\nquestion: Windräder".encode("cp1252"), "2: this is not UTF-8 text"),
        ("question:\xa0a\ntop_k: 2", "2: a no-break space"),
        ("```yaml\nquestion: a\n```", "1: a backtick"),
        ("question: a\n---\nquestion: b", "3: a second question"),
        ("What is this?", "1: expected 'key: value' lines"),
        ("", "1: 'question' is missing"),
        ("question: '  '", "1: question: is empty"),
        ("question: " + "x" * 10_001, "1: question: should have at most 10000 characters"),
        ("question: " + "[" * 5000, "1: nested more than 12 deep"),
        ("question: a\nqueries: &q [*q]", "with aliases expanded"),
        (f"question: a\ninclude_domains: [&a {'x' * 9000}{', *a' * 200}]", "1,000,000 characters"),
        (f"question: a\nqueries: [&a {{? {'x' * 9000} : 1}}{', *a' * 200}]", "1,000,000 characters"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "aliases expand"),
        ("#" * 300_000, "larger than 256 KiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_file_names_its_line_and_cause(load, content, message):
    with pytest.raises(BadInput, match=rf"^\S*q\.yaml:.*{re.escape(message)}"):
        load(content)


@pytest.mark.parametrize(
    "source",
    [
        "agentize: https://a.example\n    header_env: {Authorization: Bearer s3cr3t}",
        "agentize: https://a.example\n    header_env: {Authorization: ghp_s3cr3t" + "A1b2C3d4E5" * 3 + "}",
        "urls: https://u:s3cr3t@a.example",
        "tavily: s3cr3t",
        "web\nmodel: {name: m, api_key: s3cr3t}",
    ],
)
def test_a_secret_in_the_wrong_place_is_refused_and_not_repeated(load, source):
    with pytest.raises(BadInput, match=r"variable|environment") as raised:
        load(f"question: a\nsources:\n  - {source}")
    assert "s3cr3t" not in str(raised.value)


def test_damage_gives_settings_or_a_message_and_never_a_traceback(load):
    dice = random.Random(0)
    whole = CLEAN + "budget: &b {usd: 1}\nlimits:\n  <<: {per_host: 2}\nmodel: {name: m, base_url: 'http://[::1]:1'}\n"
    pieces = [
        *"[]{}:-&*!|>'\"%@`#,?\t\n\0~ ",
        "!!binary ",
        "!x ",
        "<<: ",
        "*b",
        "\n%YAML 1.7\n",
        "\\U99999999",
        "1e999",
    ]
    refused = 0
    for _ in range(600):
        text = whole
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(pieces) + text[at + dice.randint(0, 3) :]
        try:
            load(text)
        except BadInput:
            refused += 1
    assert 0 < refused < 600


def test_a_config_gives_defaults_and_its_paths_are_its_own(load, tmp_path, monkeypatch):
    (tmp_path / "shared" / "notes").mkdir(parents=True)
    config = tmp_path / "shared" / "base.yaml"
    config.write_text(
        "sources: [docs: notes]\ntop_k: 2\nbudget: {tokens: 9}\nmodel: {name: a, base_url: 'http://localhost:1'}"
    )
    monkeypatch.setenv("RESEARCH_CONFIG", str(config))
    settings = load("question: a\ntop_k: 3\nbudget: {seconds: null}\nmodel: b")
    assert settings.sources[0].target == str((tmp_path / "shared" / "notes").resolve())
    assert (settings.top_k, settings.budget.tokens, settings.budget.seconds) == (3, 9, None)
    assert (settings.model.name, settings.model.base_url) == ("b", "http://localhost:1")
    config.write_text("\ntop_kk: 2")
    with pytest.raises(BadInput, match=r"base\.yaml:2: unknown key"):
        load("question: a")


def test_a_key_with_no_value_keeps_the_configs_and_only_the_model_is_turned_off(load, tmp_path):
    (config := tmp_path / "base.yaml").write_text("sources: [docs: manuals]\nprivate: true\nmodel: m")
    settings = load("question: a\nsources:\n#  - web\nprivate:\nmodel: null", config=config)
    assert ([spec.kind for spec in settings.sources], settings.private, settings.model) == (["docs"], True, None)


@pytest.mark.parametrize(
    "arguments", [("run", "~no-such-user.yaml"), ("runs", "--db", ":memory:"), ("index", "x" * 300), ("resume", "")]
)
def test_an_odd_argument_exits_2_and_makes_nothing(arguments, tmp_path):
    (here := tmp_path / "here").mkdir()
    done = research(*arguments, cwd=here)
    assert (done.returncode, done.stderr[:6], list(here.iterdir())) == (2, "Error:", [])


def test_a_wrong_file_exits_2_before_anything_is_spent(tmp_path, server, db):
    (tmp_path / "q.yaml").write_text(f"question: a\nsources:\n  - searxng: {server.url}\n  - docs: nowhere\n")
    done = research("run", "q.yaml", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: q.yaml:4: docs: there is no file or folder")
    assert server.requests == []
    assert not db.exists()


def test_the_schema_for_editors_is_current():
    """To renew it: research schema > docs/question.schema.json"""
    assert json.loads((ROOT / "docs" / "question.schema.json").read_text(encoding="utf-8")) == question_schema()


def test_the_schema_takes_the_examples_and_refuses_a_misspelling():
    validator = jsonschema.Draft202012Validator(question_schema())
    examples = [path for path in (ROOT / "examples").rglob("*.yaml") if path.parent.name != "plugin"]  # not installed
    assert examples
    for example in examples:
        validator.validate(YAML(typ="safe").load(example))
    for wrong in ({"max_round": 1}, {"sources": ["wikpedia"]}, {"sources": [{"docs": ".", "filters": {}}]}):
        assert not validator.is_valid(wrong)


@pytest.mark.parametrize(("key", "most"), [("queries", 100), ("candidate_queries", 100), ("sources", 50)])
def test_a_list_that_is_too_long_is_told_with_its_limit(key, most):
    with pytest.raises(BadInput, match=rf"^{key}: the list is too long; it may have at most {most} entries\.$"):
        load_settings(given={"question": "?", key: ["web"] * (most + 1)})
