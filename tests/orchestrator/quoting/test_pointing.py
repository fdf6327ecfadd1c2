"""The words that bear a claim out, in the passages that a model points at."""

import pytest

from orchestrator.model.values import Evidence
from orchestrator.quoting.pointing import bearing_out

TEXTS = {
    "tracking": "A local branch can track a remote branch. That is set in the configuration.",
    "move": "-m\n--move\nRename a branch, together with its reflog.",
    "delete": "Use -d to delete a branch that is merged.",
}
PASSAGES = {
    name: Evidence(id=name, key=name, url="", title="git branch", text=text, kinds="ddt" * (name == "move"))
    for name, text in TEXTS.items()
}


@pytest.mark.parametrize(
    ("claim", "cited"),
    [
        ("A branch is renamed together with its reflog.", ["move"]),
        ("Rename a branch with its reflog, or delete a merged one.", ["move", "delete"]),
    ],
)
def test_a_passage_that_adds_nothing_gives_no_quote(claim, cited):
    assert sorted(quote.evidence for quote in bearing_out(claim, PASSAGES, "")) == sorted(cited)


@pytest.mark.parametrize("claim", [TEXTS["move"], "A branch is renamed together with its reflog."])
def test_a_definition_is_quoted_with_its_term(claim):
    assert [quote.text for quote in bearing_out(claim, PASSAGES, "")] == [TEXTS["move"]]


def test_an_option_of_one_letter_picks_the_sentence():
    wanted = "With a -m option, the old name becomes the new one."
    text = f"A local branch is started off a remote branch. With a -c option, it is copied. {wanted}"
    pieces = {"a": Evidence(id="a", key="a", url="", title="git", text=text)}
    quotes = bearing_out("Use the -m option on a local branch.", pieces, "How do I rename a local branch?")
    assert wanted in quotes[0].text and "-c" not in quotes[0].text
