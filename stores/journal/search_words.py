"""A question as it is searched for, so that it is found however its quotes, punctuation and accents were typed."""

import unicodedata

_PART_OF_A_WORD = "#%&@_"
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "\u02bc": "'", "`": "'"})


def search_words(text: str, *, punctuation: str = "") -> str:
    """In lower case and without accents. Each mark of punctuation becomes `punctuation`."""
    letters = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold().translate(_STROKED)
    kinds = ((char, unicodedata.category(char)) for char in letters)
    return "".join(
        punctuation if kind[0] == "P" and char not in _PART_OF_A_WORD else char
        for char, kind in kinds
        if kind not in ("Mn", "Cf", "Cs")
    )
