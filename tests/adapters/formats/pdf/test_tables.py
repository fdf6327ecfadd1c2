from tests.support.pdfs import drawn, lines, read, row, rule, text, texts

XS = (50, 250, 330)


def test_an_aligned_row_has_its_headers_and_its_place_names_the_caption_and_units():
    page = text(50, 70, "Table 2: Results") + row(90, XS, "(in millions)", "2024", "2023")
    page += row(104, XS, "Sales", "1,200", "(950)") + row(118, XS, "Tax", "—", "31")
    where = "page 1 > Table 2: Results (in millions)"
    assert read(drawn(page))[-2:] == [
        (where, "Sales | 2024: 1,200 | 2023: (950)"),
        (where, "Tax | 2024: — | 2023: 31"),
    ]


def test_a_header_over_several_columns_names_each_of_them():
    xs = (50, 200, 260, 340, 400)
    page = row(76, (215, 355), "Quarter", "Full year") + row(90, xs, "", "2024", "2023", "2024", "2023")
    page += row(104, xs, "Sales", "10", "11", "40", "44") + row(118, xs, "Costs", "7", "", "28", "30")
    assert texts(drawn(page))[1] == "Costs | Quarter 2024: 7 | Full year 2024: 28 | Full year 2023: 30"


def test_a_row_keeps_its_group_its_wrapped_name_and_its_currency():
    page = row(90, XS, "", "2024", "2023") + text(50, 104, "Earnings per share:")
    page += row(118, (60, 225, 250, 305, 330), "Basic", "$", "1.20", "$", "1.10")
    page += text(50, 132, "Profit of the companies that") + row(145, XS, "were sold", "5", "6")
    assert texts(drawn(page))[1:] == [
        "Earnings per share: Basic | 2024: $1.20 | 2023: $1.10",
        "Profit of the companies that were sold | 2024: 5 | 2023: 6",
    ]


def test_cells_of_text_may_take_several_lines():
    page = row(90, XS, "Plan", "Support", "Refunds", font="bold")
    page += text(50, 110, "Basic") + lines(250, 110, "By mail, on", "weekdays") + text(330, 110, "None")
    page += text(50, 143, "Plus") + text(250, 143, "By phone") + lines(330, 143, "Within thirty", "days")
    assert texts(drawn(page)) == [
        "Plan: Basic | Support: By mail, on weekdays | Refunds: None",
        "Plan: Plus | Support: By phone | Refunds: Within thirty days",
    ]


def test_rules_tell_which_cells_are_merged():
    xs = (55, 155, 255)
    page = "".join(rule(x, 80, x, 140) for x in (50, 150, 250, 350))
    page += "".join(rule(50, y, 350, y) for y in (80, 100, 140)) + rule(150, 120, 350, 120)
    page += row(94, xs, "Room", "Season", "Price") + text(55, 124, "Single")
    page += row(114, xs[1:], "Summer", "80") + row(134, xs[1:], "Winter", "60")
    assert texts(drawn(page)) == [
        "Room: Single | Season: Summer | Price: 80",
        "Room: Single | Season: Winter | Price: 60",
    ]


def test_a_table_keeps_its_headers_on_the_next_page():
    first = row(700, XS, "Model", "Load", "Price") + row(714, XS, "Alder", "41", "159") + row(728, XS, "Ash", "4", "16")
    second = row(70, XS, "Rowan", "116", "334") + row(84, XS, "Yew", "119", "341")
    assert ("page 2", "Model: Rowan | Load: 116 | Price: 334") in read(drawn(first, second))


def test_a_table_keeps_its_headers_past_a_line_of_text():
    page = row(90, XS, "", "2024", "2023") + row(104, XS, "Cash", "41", "59") + row(118, XS, "Debt", "4", "16")
    page += text(50, 140, "Commitments and contingent liabilities are set out in the notes that follow the tables.")
    page += row(160, XS, "Shares", "116", "334") + row(174, XS, "Reserves", "119", "341")
    assert "Shares | 2024: 116 | 2023: 334" in texts(drawn(page))


def test_a_currency_sign_after_an_amount_stays_with_it():
    page = row(90, XS, "Posten", "Preis", "Gesamt") + row(104, XS, "Anfahrt", "45,00 €", "90,00 €")
    assert texts(drawn(page)) == ["Posten: Anfahrt | Preis: 45,00 € | Gesamt: 90,00 €"]


def test_labels_and_values_get_no_header():
    page = row(90, XS[:2], "Customer", "Miller Ltd") + row(104, XS[:2], "Due", "3 May") + row(118, XS[:2], "Sum", "45")
    assert texts(drawn(page)) == ["Customer: Miller Ltd", "Due: 3 May", "Sum: 45"]


def test_numbered_clauses_are_no_table():
    clauses = [("4.1", "The tenant pays the rent."), ("4.2", "The owner mends the roof."), ("(a)", "Slates are extra.")]
    page = "".join(row(90 + 14 * at, (50, 86), *clause) for at, clause in enumerate(clauses))
    assert texts(drawn(page)) == [" ".join(clause) for clause in clauses]


def test_dots_lead_to_prices_that_are_kept_and_to_page_numbers_that_are_not():
    def led(*entries):
        return lines(50, 90, *(f"{name} {'.' * 30} {number}" for name, number in entries))

    contents, prices = led(("Soups", 1), ("Fish", 2), ("Wine", 2)), led(("Leek", 5), ("Pea", 4), ("Onion", 6))
    assert texts(drawn(contents, prices)) == ["Leek: 5", "Pea: 4", "Onion: 6"]
