import pytest

from orchestrator.text.struck import without_struck_sentences


@pytest.mark.parametrize("struck", ["~~It is ~5 euros.~~ ", "~~It is 5 euros.~~", '~~It is "five."~~ '])
def test_a_struck_sentence_goes_whatever_it_holds_and_however_it_ends(struck):
    assert without_struck_sentences(f"{struck}It is 6 euros.") == "It is 6 euros."
