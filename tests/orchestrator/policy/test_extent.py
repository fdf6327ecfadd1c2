from orchestrator.policy.extent import best_parts, units, widen

LEVELS = "There are three levels:\n• Low, for drafts.\n• Middle, for plans.\n• High, for secrets."
ROWS = "Office: Leeds | Manager: Ann\nOffice: Oslo | Manager: Bo\nOffice: Rome | Manager: Cy"


def quoted(text, kinds, words, question="What is it?", room=0):
    return text[slice(*widen(text, kinds, (at := text.index(words), at + len(words)), question, room))]


def test_a_list_is_quoted_whole_with_its_lead_in_and_without_the_paragraphs_around_it():
    text = f"Files are sorted by the desk each morning.\n{LEVELS}\nAsk the desk when in doubt."
    assert quoted(text, "ttiiit", "Middle", "Which level is for plans?") == LEVELS
    assert quoted(text, "ttiiit", "three levels") == LEVELS
    assert len(units(text, "ttiiit")) == 3


def test_code_comes_with_the_sentence_that_brings_it_in():
    text = "To restore, run:\nkiln stop\nkiln restore\nThe log tells how it went."
    assert quoted(text, "tcct", "kiln restore") == "To restore, run:\nkiln stop\nkiln restore"


def test_an_option_comes_with_its_description():
    assert quoted("--soft\nLeaves the files alone.", "dt", "--soft") == "--soft\nLeaves the files alone."


def test_terms_that_a_sentence_brings_in_are_a_list():
    text = "The mode is one of these:\n--soft\nLeaves the files.\nIt is safe.\n--hard\nResets the files."
    assert quoted(text, "tdttdt", "The mode") == text


def test_the_row_that_is_asked_about_stands_alone_and_otherwise_the_table_is_whole():
    assert quoted(ROWS, "rrr", "Oslo", "Who manages the Oslo office?") == "Office: Oslo | Manager: Bo"
    assert quoted(ROWS, "rrr", "Oslo", "Which offices are there?") == ROWS


def test_one_item_of_a_long_list_is_quoted_when_the_question_is_about_it():
    items = [f"• Fault {n} was mended, after it was reported by a good many people." for n in range(20)]
    text = "\n".join(["Changes:", *items, "• Uploads may now be 250 MB."])
    assert quoted(text, "t" + "i" * 21, "250", "How large may uploads be?") == "• Uploads may now be 250 MB."
    assert quoted(text, "t" + "i" * 21, "250", "Which settings limit the speed of uploads?") == text


def test_room_is_filled_from_the_same_paragraph_only():
    assert (
        quoted("Tarn is old. The tower is tall.\nGulls nest.", "", "tower", room=500)
        == "Tarn is old. The tower is tall."
    )


def test_the_best_part_holds_the_rarest_words_of_the_question():
    assert ROWS[slice(*best_parts(ROWS, "Who is the manager of the Rome office?")[0])].endswith("Cy")
