"""The number of a list item, in the formats that Word names."""

from roman_numerals import RomanNumeral

_ALPHABETS = {
    "letter": "abcdefghijklmnopqrstuvwxyz",
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "ganada": "가나다라마바사아자차카타파하",
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
}
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve".split(),
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split(),
    "decimalEnclosedCircle": list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
}
_HAN = ("", *"一二三四五六七八九")


def numeral(number: int, form: str) -> str:
    """In digits where the format is not known, or does not reach that far."""
    if form in ("none", "bullet"):
        return ""
    if form == "decimalZero":
        return f"{number:02}"
    if not 0 < number < 4000:
        return str(number)
    if form == "ordinal":
        return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if number <= len(_WORDS.get(form, ())):
        return _WORDS[form][number - 1]
    if "Counting" in form and form.startswith(("chinese", "japanese", "taiwanese")) and number < 100:
        tens, units = divmod(number, 10)
        return f"{_HAN[tens] if tens > 1 else ''}{'十' if tens else ''}{_HAN[units]}"
    name = form.lower().replace("upper", "").replace("lower", "")
    text = ""
    if name == "roman":
        text = RomanNumeral(number).to_lowercase()
    elif alphabet := _ALPHABETS.get(name):
        rounds, letter = divmod(number - 1, len(alphabet))
        text = alphabet[letter] * (rounds + 1)
    return (text.upper() if "upper" in form.lower() else text) or str(number)
