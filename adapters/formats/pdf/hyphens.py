"""Joining lines. Whether a hyphen at the end of one belongs to the word is learned from the rest of the document."""

import re
from collections import Counter
from collections.abc import Iterable

_WIDE = re.compile("[\u0e00-\u0eff\u2e80-\ua4cf\uff00-\uffef]")
"""Scripts that put no space between words, and so none where a line was wrapped."""
_BREAK = re.compile(r"(?<![^\W_])([^\W_]+)[-‐]\n(?=([^\W_]+))")
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder", "bzw", "sowie", "en", "och", "og"))


def wrapped(lines: Iterable[str]) -> str:
    """One text, in which a line break is left after each hyphen for `Spelling` to judge."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts:
            last = parts[-1]
            if last[-1] in "-‐" and last[-2:-1].isalnum() and line[0].isalnum():
                parts.append("\n")
            elif not (_WIDE.match(last[-1]) and _WIDE.match(line[0])):
                parts.append(" ")
        parts.append(line)
    return "".join(parts)


class Spelling:
    def __init__(self, texts: Iterable[str]) -> None:
        text = " ".join(texts).lower()
        unbroken = re.sub(r"(?<!\w)\w+[-‐]\n\w+", " ", text)
        self._words = Counter(re.findall(r"[^\W_]+", unbroken))
        self._compounds = Counter(re.findall(r"(?<![^\W_])([^\W_]+)[-‐](?=([^\W_]+))", unbroken))
        breaks = _BREAK.findall(text)
        divided = sum(self._words[head + tail] > self._compounds[head, tail] for head, tail in breaks)
        self._divides_words = divided >= len(breaks) / 5 if len(breaks) > 10 else None
        """Most word processors break a line only at a hyphen that is there already."""

    def mended(self, text: str) -> str:
        return _BREAK.sub(self._mend, text) if "\n" in text else text

    def _mend(self, match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[2].lower()
        whole, hyphenated = self._words[head + tail], self._compounds[head, tail]
        if not (head[-1].isalpha() and tail[0].isalpha()):
            keep = True
        elif whole or hyphenated:
            keep = hyphenated >= whole
        elif tail in _CONJUNCTIONS:
            return f"{match[1]}- "
        elif match[2][0].isupper() != match[1][-1].isupper() or self._divides_words is False:
            keep = True
        else:
            keep = len(head) > 2 and len(tail) > 2 and head in self._words and tail in self._words
        return f"{match[1]}-" if keep else match[1]
