import pytest

from orchestrator.model.values import Draft, DraftClaim, Quote
from orchestrator.policy.second_opinion import DIFFERS, beside


def draft(*passages, short=None):
    claims = [DraftClaim(text=name, quotes=[Quote(evidence=name, text=name)]) for name in passages]
    return Draft(claims=claims, short_answer=short)


@pytest.mark.parametrize(("written", "shown"), [("x", "xa"), ("xyz", "xyaz"), ("xa", "xa")])
def test_the_judges_best_quote_is_among_the_first_three_claims(written, shown):
    assert [claim.text for claim in beside(draft(*written), draft("a", "b"), ()).claims] == list(shown)


@pytest.mark.parametrize(
    ("ours", "theirs", "choices", "stays"),
    [
        ("Yes, on deck", "no", (), False),
        ("Yes", "yes", (), True),
        ("14 crowns", "14", (), True),
        ("Basic", "Premium", ("Basic", "Premium"), False),
        ("Basic", None, ("Basic", "Premium"), True),
    ],
)
def test_no_verdict_is_given_against_the_judges(ours, theirs, choices, stays):
    result = beside(draft("a", short=ours), draft("a", short=theirs), choices)
    assert (result.short_answer, result.gaps) == ((ours, ()) if stays else (None, (DIFFERS,)))
