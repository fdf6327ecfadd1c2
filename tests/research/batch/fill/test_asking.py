import pytest

from research.batch.fill.asking import parts_after, parts_in


@pytest.mark.parametrize(
    ("row", "questions"),
    [
        ("Describe your backup policy", ["What is your backup policy?"]),
        ("3.1 Please list your subprocessors.", ["What are your subprocessors?"]),
        ("Explain how keys are rotated.", ["How are keys rotated?"]),
        ("Describe how you vet staff.", ["How do you vet staff?"]),
        ("Data is encrypted at rest. (Y/N)", ["Data is encrypted at rest. (Y/N)"]),
        ("Data is encrypted at rest.", ["Data is encrypted at rest. (Y/N)"]),
        ("Confirm that laptops are encrypted", ["Laptops are encrypted. (Y/N)"]),
        ("Do you keep logs? (Yes/No) If yes, please describe. If not, explain why.", ["Do you keep logs?"]),
        ("Do you keep logs and do you vet new staff?", ["Do you keep logs?", "Do you vet new staff?"]),
        ("Do you keep logs? If so, for how long?", ["Do you keep logs?", "Do you keep logs? For how long?"]),
        ("We hold card data. Who may see card data?", ["We hold card data. Who may see card data?"]),
        ("Beschreiben Sie Ihre Datensicherung.", ["Beschreiben Sie Ihre Datensicherung."]),
    ],
)
def test_a_row_is_asked_as_what_it_means(row, questions):
    assert [part.question for part in parts_in(row, yes_or_no=False)] == questions


def test_a_cell_for_yes_or_no_is_asked_only_that():
    (part,) = parts_in("Do you have a recovery plan, and how often is it tested?", yes_or_no=True)
    assert part.question == "Do you have a recovery plan?"


def test_a_row_that_follows_on_is_asked_about_the_row_above():
    above = "Do you have a security policy?"
    (part,) = parts_after(above, "If yes, is it reviewed every year?")
    assert part.polar
    assert "security policy reviewed" in part.question
    assert [part.question for part in parts_after(above, "If no, is one planned?")] == [
        f"{above} If no, is one planned?"
    ]
