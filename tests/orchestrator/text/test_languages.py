import pytest

from orchestrator.text.languages import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Which library uses the MIT licence?", "en"),
        ("Who founded Los Angeles and was its mayor?", "en"),
        ("What does 北京 mean in the title?", "en"),
        ("Was steht in dem Vertrag?", "de"),
        ("Wer zahlt?", "de"),
        ("WIE HOCH IST DIE MIETE", "de"),
        ("Wat is er in de kast?", "nl"),
        ("¿Cuándo se paga?", "es"),
        ("Où est l'école ?", "fr"),
        ("Kuinka pitkä loma on?", "fi"),
        ("Ile dni urlopu mi się należy?", "pl"),
        ("Как настроить git rebase?", "ru"),
        ("Скільки коштує доставка до Києва?", "uk"),
        ("ＶＰＮとは", "ja"),
        ("大门高度是多少？", "zh"),
        ("주차장 요금", "ko"),
        ("du command", None),
        ("12 | 7.5 | 2024", None),
        ("", None),
    ],
)
def test_a_language_is_named_only_where_the_text_tells_it(text, language):
    assert language_of(text) == language
