"""Cuts a text into words, in any script, and folds away what a reader does not count as a difference."""

import re
import unicodedata
from functools import cache

from orchestrator.text.languages import MARKS

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, and Korean none before a particle."""

# PDFs store some Chinese characters as the radicals that look like them. NFKC knows the Kangxi radicals, but not these.
_RADICALS = dict(
    zip(
        "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻯⻰⻳",
        "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿竜龙龟",
        strict=True,
    )
)
_UNSEEN = dict.fromkeys("\u00ad\u200c\u200d\u2060\u0640", "")
_LETTERS = {"ı": "i", "ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ى": "ي", "ی": "ي", "ک": "ك", "ँ": "ं"}
# Russian й is a letter of its own, and the Indic vowel signs are letters too. The nukta is often left out.
_ACCENT = "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u093c]"
_SPACES = bytes(code if code > 127 or chr(code).isalnum() or chr(code) in "_#+" else 32 for code in range(256))
_SYLLABLE = "[\u0e40-\u0e44]?.[\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3]*"


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, and kept: ranges of Chinese characters take milliseconds."""
    return re.compile(source)


def _replaced(text: str, table: dict[str, str]) -> str:
    return pattern(f"[{''.join(table)}]").sub(lambda found: table[found[0]], text)


def plain(text: str) -> str:
    """With ligatures, full-width forms and radicals as the usual characters. Capitals and accents stay."""
    if text.isascii():
        return text
    # ™ and raised note marks would become letters and digits of the word before them.
    text = pattern("[™℠¹²³⁰⁴-⁹](?<![mM][²³])").sub(" ", text)
    return unicodedata.normalize("NFKC", _replaced(text, _RADICALS | _UNSEEN))


def fold(text: str) -> str:
    """Plain, in lower case, with no accents or optional vowel marks, and with the digits 0 to 9."""
    if text.isascii():
        return text.lower()
    bare = pattern(_ACCENT).sub("", unicodedata.normalize("NFD", plain(text).casefold()))
    bare = pattern(r"[^\D0-9]").sub(lambda digit: str(int(digit[0])), _replaced(bare, _LETTERS))
    return unicodedata.normalize("NFC", bare)


def typed_words(text: str) -> list[str]:
    """In order, with capitals and accents. An identifier stays whole; unspaced scripts give each pair of neighbours."""
    # Cutting at ASCII punctuation is five times as quick as a pattern, and leaves few pieces that need one.
    pieces = plain(text).encode(errors="replace").translate(_SPACES).decode().split()
    if text.isascii() and "#" not in text and "+" not in text:
        return pieces
    found: list[str] = []
    for piece in pieces:
        if piece.isascii() and piece.isalnum():
            found.append(piece)
        else:
            found += _words_in(piece)
    return found


def _words_in(piece: str) -> list[str]:
    if piece.isascii():
        return pattern(r"\b[A-Za-z]#|\w+(?:\+\+)?").findall(piece)
    found: list[str] = []
    spaced = rf"(?<![A-Za-z\d_])[A-Za-z]#|(?:[^\W{UNSPACED}]++|[{MARKS}]++)++(?:\+\+)?"
    for run, word in pattern(rf"([{UNSPACED}]+)|({spaced})").findall(piece):
        if word:
            found.append(word)
        else:
            units = syllables(run)
            found += ("".join(units[at : at + 2]) for at in range(max(1, len(units) - 1)))
    return found


def syllables(run: str) -> list[str]:
    """The characters of an unspaced script, each with the vowel signs and tone marks that lean on it."""
    return pattern(_SYLLABLE).findall(run)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(pattern(f"[{UNSPACED}]").match(word))


def words(text: str) -> list[str]:
    """The typed words, folded."""
    return typed_words(text.lower()) if text.isascii() else fold(" ".join(typed_words(text))).split()
