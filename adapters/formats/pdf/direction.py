"""Hebrew and Arabic. A page holds letters as they are drawn, from left to right; text holds them as they are read."""

import re

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_LEFT_TO_RIGHT = re.compile(rf"[^\W\d_{_LETTERS}]")
_LATIN, _NUMBER = _LEFT_TO_RIGHT.pattern, r"[$€£₪%]?\d+(?:[.,:/\u066b\u066c-]\d+)*[$€£₪%]?"
_FORWARD = re.compile(rf"\d*{_LATIN}(?:[^{_LETTERS}]*{_LATIN})?(?:[ -]?\d+(?:[.,]\d+)*)?|{_NUMBER}")
_BACKWARD = re.compile(rf"[{_LETTERS}](?:(?:(?!{_LATIN}).)*[{_LETTERS}])?")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")


def reads_leftwards(text: str) -> bool:
    if not RIGHT_TO_LEFT.search(text):
        return False
    leftwards = [bool(RIGHT_TO_LEFT.match(letter)) for letter in text if letter.isalpha()]
    return 3 * sum(leftwards) > len(leftwards) or leftwards[:1] == leftwards[-1:] == [True]


def as_read(drawn: str) -> str:
    if not RIGHT_TO_LEFT.search(drawn):
        return drawn
    return _turned(drawn) if reads_leftwards(drawn) else _BACKWARD.sub(lambda run: _turned(run[0]), drawn)


def _turned(drawn: str) -> str:
    """Numbers and Latin words keep their direction."""
    text = _FORWARD.sub(lambda run: run[0][::-1], drawn)[::-1]
    # Some programs store a bracket as it looks, and others as it is meant.
    backwards = len(re.findall(r"(?<!\S)[)\]]\w|\w[(\[](?!\w)", text)) > len(re.findall(r"(?<!\S)[(\[]\w", text))
    return text.translate(_MIRRORED) if backwards else text
