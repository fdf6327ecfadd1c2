"""Fonts that draw one character in place of another: in Symbol, "m" is the µ of µg."""

TICKED, UNTICKED = "☒", "☐"


def _from(start: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, start))


_FONTS = {
    "symbol": _from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾")
    | _from(0x61, "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
    "wingdings": {0x20: " ", 0x28: "☎", 0x2A: "✉", 0x6C: "●", 0x6E: "■", 0x78: TICKED, 0xA8: UNTICKED}
    | _from(0x43, "👍👎")
    | _from(0x4A, "☺😐☹")
    | _from(0x6F, UNTICKED * 4)
    | _from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
    | _from(0xA1, "○○○◉◎")
    | _from(0xDF, "←→↑↓")
    | _from(0xE7, "←→↑↓")
    | _from(0xEF, "⇦⇨⇧⇩⬄")
    | _from(0xFB, "✗✓☒☑"),
    "wingdings 2": {0x20: " ", 0x2A: UNTICKED, 0xA3: UNTICKED} | _from(0x4F, "✗✓☒☑☒☒"),
    "wingdings 3": {0x20: " "} | _from(0x70, "▲▼△▽◀▶"),
    "webdings": {0x20: " ", 0x61: "✓", 0x63: UNTICKED, 0x72: "✗"},
}
_PRIVATE = 0xF000
"""Word stores such a character either as itself or this much higher."""
_TABLES = {
    font: {code + offset: drawn.get(code, "") for code in range(0x20, 0x100) for offset in (0, _PRIVATE)}
    for font, drawn in _FONTS.items()
}
_PRIVATE_TABLES = {font: {code: table[code] for code in table if code > _PRIVATE} for font, table in _TABLES.items()}


def drawn(text: str, font: str, *, only_private: bool = False) -> str:
    """Ornaments, which say nothing, are left out."""
    table = (_PRIVATE_TABLES if only_private else _TABLES).get(font.strip("'").lower())
    return text.translate(table) if table else text


def bullet(text: str, font: str) -> str:
    """Nothing, unless it is a tick, a cross or a box."""
    return mark if (mark := drawn(text, font)) in tuple("☐☑☒✓✔✗✘") else ""
