from adapters.judges.local.verdicts.clauses import clauses


def test_an_item_is_read_with_its_lead_in_and_quoted_from_it():
    text = (
        "Welcome. Guests must not:\na) smoke;\nb) feed the ducks.\nThe garden is open to everyone from dawn until dusk."
    )
    *_, ducks, garden = clauses(text)
    assert ducks.text == "Guests must not feed the ducks."
    assert text[ducks.start : ducks.end] == "Guests must not:\na) smoke;\nb) feed the ducks."
    assert garden.text == text[garden.start : garden.end] == "The garden is open to everyone from dawn until dusk."


def test_a_cell_is_read_without_its_neighbours_and_quoted_with_its_row():
    row = "Plan: Basic | Phone: No | Email: Yes"
    assert [(clause.text, row[clause.start : clause.end]) for clause in clauses(row)] == [
        ("Plan: Basic: not phone.", row),
        ("Plan: Basic: email? Yes.", row),
    ]


def test_a_sentence_that_leans_on_the_one_before_is_read_with_it():
    assert (
        clauses("Buses run late. The ferry is old. It takes no cars.")[-1].text == "The ferry is old. It takes no cars."
    )


def test_a_long_sentence_that_holds_a_list_is_read_an_item_at_a_time():
    long = "is very " * 25
    found = clauses(f"This does not cover what (a) {long}old, or (b) {long}new.")
    assert [clause.text for clause in found] == [
        f"This does not cover what {long}old, or",
        f"This does not cover what {long}new.",
    ]


def test_a_bare_marker_is_no_clause():
    assert clauses("1. \n\n") == []
