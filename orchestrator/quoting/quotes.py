"""Find a quote in a passage, ignoring only white space and typographic forms."""

import re
import unicodedata
from functools import lru_cache

# Scripts that put no space between words (or, in Korean, before particles): a quote may begin or end anywhere in them.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
MIN_WORDS = 2
MIN_LETTERS = 8

_QUOTATION_MARKS = "\"'‘’‚‛“”„‟«»‹›′″ʼ「」『』"
_DASHES = "‐‑‒–—―−﹣"
_TYPOGRAPHIC = ("<wide>", "<narrow>", "<noBreak>", "<initial>", "<medial>", "<final>", "<isolated>")
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆĳĲ…"

# What joins its neighbours into one word or number: "non-blocking", "example.org", "1,000", "12:30", "can't".
_JOINT = r"\w[-‐‑]\w|\w\.[a-z]|\d[.,:/]\d|[nN]['’][tT]"
_SIGNED = r"(?<!\w)[-−.]\d"


def locate(quote: str, passage: str) -> tuple[int, int] | None:
    """Where the quote stands in the passage, as a slice. It may not begin or end inside a word or number."""
    wanted = "".join(map(_plain, quote))
    if not wanted:
        return None
    forms = list(map(_plain, passage))
    text = "".join(forms)
    origin = [position for position, form in enumerate(forms) for _ in form]
    at = text.find(wanted)
    while at >= 0:
        past = at + len(wanted)
        start, end = origin[at], origin[past - 1] + 1
        whole_characters = origin[at - 1 : at] != [start] and origin[past : past + 1] != [end - 1]
        if whole_characters and not _inside_word(passage, start) and not _inside_word(passage, end):
            return start, end
        at = text.find(wanted, at + 1)
    return None


def says_something(quote: str) -> bool:
    """False for a scrap such as "of the", which stands in any passage and so proves nothing."""
    words = re.findall(r"\w+", quote)
    dense = sum(map(is_unspaced, quote))
    return len(words) + dense >= MIN_WORDS and sum(map(len, words)) + dense >= MIN_LETTERS


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and re.match(f"[{UNSPACED}]", character) is not None


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    """NFKC would go too far: it turns 10² into 102."""
    if character.isspace() or unicodedata.category(character) == "Cf":
        return ""
    typographic = character in _LIGATURES or unicodedata.decomposition(character).startswith(_TYPOGRAPHIC)
    forms = unicodedata.normalize("NFKD" if typographic else "NFD", character)
    return "".join("'" if form in _QUOTATION_MARKS else "-" if form in _DASHES else form for form in forms)


def _inside_word(passage: str, cut: int) -> bool:
    before, after = (
        "".join(c for c in side if unicodedata.category(c) != "Cf")
        for side in (passage[max(0, cut - 8) : cut], passage[cut : cut + 8])
    )
    if not before or not after or is_unspaced(before[-1]) or is_unspaced(after[0]):
        return False
    if _in_word(before[-1]) and _in_word(after[0]):
        return True
    if re.fullmatch(_JOINT, before[-1] + after[:2]) or re.fullmatch(_JOINT, before[-2:] + after[0]):
        return True
    return re.search(_SIGNED + "$", before[-2:] + after[0]) is not None


def _in_word(character: str) -> bool:
    return character.isalnum() or character == "_" or unicodedata.category(character).startswith("M")
