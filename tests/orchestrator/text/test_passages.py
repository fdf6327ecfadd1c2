import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.text.packing import MAX_PASSAGE, USUAL_PASSAGE
from orchestrator.text.passages import Block, cut, cut_text


def test_a_passage_carries_its_heading_path_and_never_spans_two_sections():
    blocks = [Block("WAL", "heading", 1), Block("Checkpoints", "heading", 2), Block("One."), Block("Two.")]
    blocks += [Block("Readers", "heading", 2), Block("Three.")]
    assert [(p.where, p.text) for p in cut(blocks)] == [
        ("WAL > Checkpoints", "One.\nTwo."),
        ("WAL > Readers", "Three."),
    ]


def test_long_prose_is_cut_at_sentence_ends_and_not_at_abbreviations():
    passages = cut_text("Dr. Lee met J. Smith, e.g. On Monday at the old harbour office. " * 40)
    assert len(passages) > 2
    assert all(p.text.startswith("Dr. Lee") and p.text.endswith("office.") for p in passages)


def test_chinese_is_cut_at_its_own_full_stops():
    passages = cut_text("北京是中国的首都，也是一座历史悠久的城市。" * 100)
    assert len(passages) > 2
    assert all(p.text.startswith("北京") and p.text.endswith("。") for p in passages)


def test_code_is_cut_between_lines_and_keeps_its_indentation():
    lines = [f"    total += values[{number}]" for number in range(100)]
    assert [line for p in cut([Block("\n".join(lines), "code")]) for line in p.text.split("\n")] == lines


def test_a_term_opens_its_definition_and_names_every_passage_of_it():
    blocks = [Block("Intro."), Block("wal_level", "term", 1), Block("It is long. " * 160, "text", 1), Block("After.")]
    intro, first, *_, second, after = cut(blocks)
    assert first.text.startswith("wal_level\nIt is long.")
    assert (intro.where, first.where, second.where, after.where) == ("", "wal_level", "wal_level", "")


def test_a_heading_that_says_something_and_has_no_text_is_not_lost():
    blocks = [Block("The shop is closed on all Sundays", "heading", 2), Block("Prices", "heading", 2), Block("Low.")]
    assert [p.text for p in cut(blocks)] == ["The shop is closed on all Sundays", "Low."]


def test_colour_codes_nuls_and_soft_hyphens_split_no_word():
    assert cut_text("\x1b[32mWind\xadräder\x1b[0m\x00")[0].text == "Windräder"


@given(
    st.lists(
        st.builds(
            Block,
            st.builds(lambda text, times: text * times, st.text("ab .:\n。", max_size=30), st.integers(1, 90)),
            st.sampled_from(["text", "code", "row", "term", "label", "item"]),
            st.integers(1, 3),
        )
    )
)
def test_cutting_loses_no_letter_and_keeps_to_the_size(blocks):
    passages = cut(blocks)
    assert all(0 < len(p.text) <= MAX_PASSAGE for p in passages)
    assert [c for p in passages for c in p.text if c.isalpha()] == [c for b in blocks for c in b.text if c.isalpha()]


def test_a_place_leads_where_and_only_the_rows_of_a_sheet_share_a_passage():
    blocks = [Block("Tolls", "heading", 1, "page 1"), Block("One.", place="page 1"), Block("Two.", place="page 2")]
    assert [p.where for p in cut(blocks)] == ["page 1 > Tolls", "page 2 > Tolls"]
    rows = [Block("a", "row", place=place) for place in ("Stock, row 2", "Stock, row 3", "Sales, row 4")]
    assert [p.where for p in cut(rows)] == ["Stock, rows 2-3", "Sales, row 4"]


def test_a_passage_has_the_nearest_anchor_and_the_kind_of_each_line():
    blocks = [Block("A", "heading", 1, anchor="a"), Block("Plain."), Block("B", "heading", 2), Block("Do:")]
    blocks += [Block("1. Run", "item"), Block("make\nmake test", "code")]
    assert [(p.anchor, p.kinds) for p in cut(blocks)] == [("a", ""), ("a", "ticc")]


FILLER = Block("The harbour is old. " * 35 + "Indeed.")


@pytest.mark.parametrize("kind", ["item", "row", "code"])
def test_a_list_a_table_or_code_stays_whole_with_the_sentence_that_brings_it_in(kind):
    lines = [f"{number}. {'word ' * 30}end" for number in range(9)]
    lead = Block(f"{FILLER.text} These are the steps:")
    before, whole, after = cut([lead, *(Block(line, kind) for line in lines), FILLER])
    assert whole.text.split("\n") == ["These are the steps:", *lines]
    assert before.text == after.text == FILLER.text


def test_the_rest_of_a_long_list_says_what_it_is_a_list_of():
    items = [Block(f"• Feature {number} {'word ' * 20}end", "item") for number in range(50)]
    first, *rest = cut([Block("These are not supported:"), *items])
    assert first.text.startswith("These are not supported:\n• Feature 0")
    assert {p.where for p in rest} == {"These are not supported"}
    assert max(len(p.text) for p in rest) <= USUAL_PASSAGE


def test_no_passage_ends_on_the_words_that_announce_the_next():
    blocks = [block for number in range(9) for block in (Block(f"{number}00-{number}99:"), Block("Kept here. " * 23))]
    assert not any(p.text.endswith(":") for p in cut(blocks))


def test_an_option_keeps_its_description_and_a_few_that_are_announced_stay_together():
    options = [Block("--soft", "term", 1), *[Block(FILLER.text, level=1)] * 2, Block("--hard", "term", 1)]
    options.append(Block("Resets all.", level=1))
    assert [p.kinds for p in cut([Block("Modes."), *options])] == ["", "dtt", "dt"]
    assert [p.kinds for p in cut([Block("The modes are:"), *options])] == ["tdttdt"]


def test_lines_with_check_boxes_are_a_list():
    (passage,) = cut([Block("Fitted:"), Block("☐ Sprinklers"), Block("☒ Gas flooding")])
    assert passage.kinds == "tii"
