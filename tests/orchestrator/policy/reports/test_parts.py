"""Which questions have parts."""

import pytest

from orchestrator.policy.reports.parts import parts_of


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is the difference between a tag and a branch?", ["What is a tag?", "What is a branch?"]),
        *(
            (question, ["What is the notice period of Acme?", "What is the notice period of Globex?"])
            for question in (
                "Compare the notice period of Acme and Globex",
                "Compare the notice period at Acme with the notice period at Globex.",
                "Compare Acme's and Globex's notice period",
                "Compare Acme's notice period with Globex's notice period",
                "How does the notice period of Acme compare to that of Globex?",
                "How does the notice period differ between Acme and Globex?",
                "What is the difference between the notice period of Acme and Globex?",
            )
        ),
        (
            "Compare the loss of Acme and Globex in 2023",
            [f"What is the loss of {s} in 2023?" for s in ("Acme", "Globex")],
        ),
        (
            "Compare the fee and term of Bo and Cy",
            [f"What is the {a} of {s}?" for s in ("Bo", "Cy") for a in ("fee", "term")],
        ),
        ("Compare Bank of Acme and Globex", ["What is Bank of Acme?", "What is Globex?"]),
        ("Compare the Bank of Acme and Globex", ["What is the Bank of Acme?", "What is Globex?"]),
        ("Compare the rent of Oslo and the size of Rome", ["What is the rent of Oslo?", "What is the size of Rome?"]),
        ("Compare Alpha with Beta on price", ["What is the price of Alpha?", "What is the price of Beta?"]),
        ("What is a tag, and how is it signed?", ["What is a tag?", "How is tag signed?"]),
        ("Who built the light, and where was he born?", []),
        ("Which is taller, Gull Rock or Tern Point?", []),
        ("When and where was the light built?", []),
        ("What are the terms and conditions?", []),
    ],
)
def test_only_a_question_whose_parts_stand_alone_has_parts(question, parts):
    assert [part.question for part in parts_of(question)] == parts


def test_two_subjects_share_a_last_word_only_where_the_sources_use_it_for_both():
    def subjects(read):
        return [part.subject for part in parts_of("Compare peer and trust authentication", read)]

    assert subjects("Peer authentication asks the kernel.") == ["peer authentication", "trust authentication"]
    assert subjects("A peer needs no authentication.") == ["peer", "trust authentication"]
