"""Struck-out text, which every format gives as `~~50~~`. Its author has withdrawn it, so it answers nothing."""

import re

_OPENED = r"~~(?![\s~])(?:[^~]++|~(?!~))++(?<!\s)"
_STRUCK = rf"(?<!~){_OPENED}~~(?!~)"
_SENTENCES = (
    rf"(?m)(?:^|(?<=[.!?] )|(?<=[。！？])){_OPENED}"
    r"(?:~~[.!?]?$|(?:(?<=\S[.!?])|(?<=[.!?][\"”’)]))~~(?: |(?=[A-Z]))|~~[.!?] |(?<=[。！？])~~|~~[。！？])"
)


def without_struck(text: str) -> str:
    """What still stands."""
    return re.sub(f"{_STRUCK} ?", "", text) if "~~" in text else text


def without_struck_sentences(text: str) -> str:
    """Struck words stay in a sentence that stands, which may make no sense without them."""
    return re.sub(_SENTENCES, "", text).rstrip()


def touches_struck(text: str, start: int, end: int) -> bool:
    return any(found.start() < end and start < found.end() for found in re.finditer(_STRUCK, text))
