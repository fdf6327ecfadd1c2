import pytest

import research
from adapters.formats.parse import parse
from adapters.formats.pdf import document
from adapters.formats.pdf.direction import as_read
from orchestrator.errors import Unreadable
from tests.support.pdfs import drawn, lines, read, row, rule, text, texts

LEFT = ["The ferry leaves the northern pier at six and", "calls at both of the islands on its way to the"] * 3
RIGHT = ["harbour where the buses wait for those who", "have booked a seat before the end of the day"] * 3


@pytest.mark.parametrize("across", [False, True])
def test_columns_are_read_one_after_the_other_in_whichever_order_they_were_written(across):
    rows = (row(100 + 13 * at, (50, 300), *pair) for at, pair in enumerate(zip(LEFT, RIGHT, strict=True)))
    page = "".join(rows) if across else lines(50, 100, *LEFT) + lines(300, 100, *RIGHT)
    assert texts(drawn(page)) == [" ".join(LEFT + RIGHT)]


def test_a_sentence_goes_on_past_notes_footers_and_headers():
    def page(number, *body):
        return text(50, 40, "Tenant handbook", 8) + lines(50, 100, *body) + text(50, 760, f"Page {number} of 3", 8)

    first = page(1, "Rent is due monthly.", "A request to sublet must reach the office no later")
    pages = first + text(50, 700, "1 See the lease.", 7), page(2, "than six weeks before. Pets are allowed.")
    found = read(drawn(*pages, page(3, "Keys cost extra.")))
    assert ("page 1", "A request to sublet must reach the office no later than six weeks before.") in found
    assert found[-2:] == [("page 2", "Pets are allowed."), ("page 3", "Keys cost extra.")]


def test_a_heading_holds_on_later_pages_and_the_printed_number_stands_beside_the_real_one():
    first = text(50, 70, "Care", 18) + text(50, 100, "Watering", 14) + text(50, 120, "Water the moss once a week.")
    labels = "/PageLabels << /Nums [0 << /S /r /St 3 >>] >>"
    assert read(drawn(first, text(50, 70, "Use rain water for it."), catalog=labels))[-1] == (
        "page 2 (printed iv) > Care > Watering",
        "Use rain water for it.",
    )


def test_large_words_with_nothing_under_them_can_still_be_quoted():
    page = text(50, 70, "Closed on Mondays", 16) + text(50, 120, "Tickets", 16) + lines(50, 140, *LEFT)
    assert texts(drawn(page))[0] == "Closed on Mondays"


def test_a_document_that_is_bound_in_stands_under_no_heading_of_the_one_before():
    report = text(50, 70, "Annual report", 18) + lines(50, 100, *LEFT) + text(50, 200, "That is all.")
    annex = text(50, 70, "Pension plan", font="bold") + text(50, 100, "Members pay five percent.")
    labels = "/PageLabels << /Nums [0 << /S /D /St 40 >> 1 << /S /D >>] >>"
    assert read(drawn(report, annex, catalog=labels))[-1][0] == "page 2 (printed 1) > Pension plan"


def test_a_number_in_the_footer_is_the_printed_one():
    pages = (text(50, 70, f"The {name} is blue.") + text(300, 760, str(n)) for n, name in enumerate(("sea", "sky"), 41))
    assert read(drawn(*pages))[1] == ("page 2 (printed 42)", "The sky is blue.")


def test_a_hyphen_at_the_end_of_a_line_stays_if_the_document_spells_the_word_so():
    page = lines(50, 70, "All of the trustees of the fund must re-", "sign the code and their annual decla-", "ration.")
    assert texts(drawn(page + text(50, 200, "Others re-sign later.")))[0].endswith(
        "must re-sign the code and their annual declaration."
    )


def test_raised_figures_are_not_taken_for_digits():
    raised = "BT /plain 10 Tf 50 700 Td (It costs $40) Tj /plain 6 Tf 4 Ts (2) Tj /plain 10 Tf 0 Ts ( for each m) Tj "
    assert texts(drawn(raised + "/plain 6 Tf 4 Ts (3) Tj ET")) == ["It costs $40^2 for each m³"]


def test_what_is_struck_out_is_marked_and_what_is_underlined_is_not():
    page = text(50, 100, "Pay 900 650 euros", font="mono") + rule(74, 97, 92, 97) + rule(98, 101.5, 116, 101.5)
    assert texts(drawn(page)) == ["Pay ~~900~~ 650 euros"]


def test_the_values_of_a_form_stand_beside_their_labels():
    def field(y, rest):
        return f"<< /Type /Annot /Subtype /Widget /T (f{y}) /Rect [150 {788 - y} 250 {804 - y}] {rest} >>"

    fields = [field(100, "/FT /Tx /V (C-117)"), field(130, "/FT /Tx /Ff 8192 /V (hunter2)")]
    page, listed = text(50, 100, "Berth:") + text(50, 130, "Password:"), "[3 0 R 4 0 R]"
    form = drawn(page, extra=fields, page=f"/Annots {listed}", catalog=f"/AcroForm << /Fields {listed} >>")
    assert texts(form) == ["Berth: C-117", "Password:"]


@pytest.mark.parametrize(
    ("letters", "shown", "meant"),
    [("ﬁne", "abc", "fine"), ("⼤⻔", "ab", "大门"), ("שלוםער", "dcba 45 fe", "ער 45 שלום")],
)
def test_glyphs_become_the_letters_that_one_would_type(letters, shown, meant):
    assert texts(drawn(text(50, 100, shown, font="other"), letters=letters)) == [meant]


def test_numbers_and_latin_words_keep_their_direction_in_hebrew():
    assert as_read(".18:30 דע IBM Research לש") == "של IBM Research עד 18:30."


def test_a_page_on_its_side_is_read_and_a_stamp_across_it_stays_out_of_the_text():
    page = "q 0 1 -1 0 792 0 cm " + lines(50, 300, *LEFT[:2]) + "Q " + text(300, 200, "DRAFT", 30)
    assert texts(drawn(page)) == [" ".join(LEFT[:2]), "DRAFT"]


def test_the_text_that_a_scanner_laid_over_a_crooked_page_is_read_in_lines_and_cited_as_ocr():
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q 3 Tr "
    words = "".join(text(50 + 40 * n, 100 + 13 * at + n, "mailboat") for at in range(4) for n in range(9))
    assert read(drawn(picture + words)) == [("page 1 (OCR)", " ".join(["mailboat"] * 36))]


def test_the_date_is_the_day_it_was_made():
    info = "/CreationDate (D:20210304120000Z) /ModDate (D:20250101000000Z)"
    assert parse(drawn(text(50, 70, "Minutes"), info=info)).date == "2021-03-04"
    assert parse(drawn(text(50, 70, "Minutes"), info="/CreationDate (soon)")).date is None


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(document, "MAX_PDF_PAGES", 2)
    with pytest.raises(Unreadable, match="more than 2 pages"):
        parse(drawn("", "", ""))


def pictured(side):
    return text(50, 70, "The toll is 4 euros.") + f" q {side} 0 0 {side} 50 200 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def test_a_picture_on_a_typed_page_is_named_unless_it_is_as_small_as_a_logo():
    (note,) = parse(drawn(pictured(60), pictured(300)), name="a.pdf").notes
    assert note.startswith("page 2 is partly pictures")


def test_an_answer_says_what_was_not_read_of_a_pdf_from_the_web(server):
    server.routes["/a.pdf"] = drawn(pictured(300))
    result = research.run("What is the toll?", sources=[{"urls": [f"{server.url}/a.pdf"]}], judge="lexical")
    assert any(gap.startswith(f"Read {server.url}/a.pdf in part: page 1 is partly") for gap in result.gaps)
