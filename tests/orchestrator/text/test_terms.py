import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.text.terms import coverage, is_english, joined, rarity, sentences, stem, stems, terms, words


@pytest.mark.parametrize(
    "forms", ["directed directs direction", "query queries", "stop stopped stopping", "table tables"]
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


@pytest.mark.parametrize("accent", ["", " é"])
def test_identifiers_stay_whole_and_their_parts_are_found_too(accent):
    assert words("SQLITE_BUSY, 55P03, C++ or C#" + accent)[:5] == ["sqlite_busy", "55p03", "c++", "or", "c#"]
    assert stems("returns SQLITE_BUSY") >= {"sqlite_busy", stem("busy")}


def test_case_and_accents_do_not_matter():
    assert terms("WINDRÄDER Café") == terms("windrader cafe\u0301")


def test_chinese_is_matched_by_pairs_of_characters_less_its_question_words():
    assert terms("中国的首都是什么？") == ("中国", "首都")
    assert stems("北京是中国的首都。") >= {"中国", "首都"}


def test_a_question_of_small_words_alone_keeps_them():
    assert terms("Who are The Who?") == ("who", "are", "the")


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Is IT support there in May?", "IT support may"),
        ("HOW DO I RESET MY PASSWORD", "reset password"),
        ("What do --ours and any() do?", "our ani"),
        ("What is the max after 30 min?", "max 30 min"),
        ("Wie lange gilt das Ticket mit der Bahn?", "lang gilt ticket bahn"),
        ("Hur många år är det?", "ar"),
        ("Does the die have a hat?", "die hat"),
    ],
)
def test_stop_words_are_those_of_the_questions_own_language_and_never_names(question, asked):
    assert " ".join(terms(question)) == asked


def test_the_stems_of_several_texts_still_match_in_each_ones_language():
    held = stems("The office is shut.") | stems("Die Häuser stehen am See.")
    assert held.issuperset(terms("Haus offices"))
    assert joined([held, stems("Lunch")]).isdisjoint(terms("Garten"))


def test_a_rare_term_covers_more_than_a_common_one():
    weights = rarity(["wal", "sqlit"], [frozenset({"sqlit"})] * 9 + [frozenset({"wal", "sqlit"})])
    assert coverage(weights, frozenset({"wal"})) > 0.6 > 0.4 > coverage(weights, frozenset({"sqlit"}))


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Where was Éric born?", True),
        ("SQLITE_BUSY default", True),
        ("Wann wurde die Brücke gebaut?", False),
        ("¿Cuándo se construyó el puente?", False),
        ("大桥是什么时候建成的？", False),
        ("Jembatan itu dibangun pada tahun lalu oleh pemerintah kota. " * 5, False),
    ],
)
def test_english_is_told_from_other_languages(text, english):
    assert is_english(text) is english


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. J. R. Smith left, e.g. by train.", "It cost 3.50 in the U.S. then."],
        ['He said "no more."', "She agreed!"],
        ["1. Open the file.", "Read it."],
    ],
)
def test_abbreviations_initials_and_numbering_end_no_sentence(parts):
    text = " ".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


def test_rows_and_chinese_sentences_stand_alone():
    text = "Code: 5 | Name: BUSY\n  Code: 6 | Name: LOCKED\n北京很大。上海也是。"
    expected = ["Code: 5 | Name: BUSY", "Code: 6 | Name: LOCKED", "北京很大。", "上海也是。"]
    assert [text[start:end] for start, end in sentences(text)] == expected


@given(st.text(alphabet='aB1 .!\n\t。)"', max_size=60))
def test_sentences_lose_nothing_but_white_space(text):
    assert "".join("".join(text[start:end] for start, end in sentences(text)).split()) == "".join(text.split())
