"""Cuts text into plain lower-case words, undoing what changes a word's code points but not how it reads."""

import re
import unicodedata

CLAUSE_END = ","
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts whose words are not cut at spaces. Korean is here because its endings are joined to the word."""

_BLANK = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0")
_PLAIN = {
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢıɑɡɩłøđ", "abcdefghijklmnoprstuvwyziagilod", strict=True)),
    **dict.fromkeys("‘’ʼ´", "'"),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("。！？؟।…", ". "),
    **dict.fromkeys("，、：；،—–•¡¿", ", "),
    "ß": "ss",
}
# Marks are swapped for control characters first, so that only those which end something survive the translation.
_MARKS = (
    ("://", " xurl "),
    *((mark + space, " \1 ") for mark in ".!?" for space in (" ", "\n", '" ')),
    ("\n\n", " \1 "),
    (" - ", " \2 "),
    ("'", ""),
)
_SEPARATE = bytes(
    ord(".") if code == 1 else code if code > 127 or code == 2 or chr(code).isalnum() else 32 for code in range(256)
)
_CLAUSE_MARKS = bytes.maketrans(b',:;()[]{}<>"|*#=', b"\2" * 16).translate(_SEPARATE)


class _Folding(dict[int, str]):
    """A translation table that fills itself, since a full one would take longer to build than a run lasts."""

    def __missing__(self, code: int) -> str:
        folded = _fold(chr(code))
        if len(self) < 20_000:
            self[code] = folded
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """`text` without accents, invisible characters or decorative letter forms."""
    if text.isascii():
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda run: run[0].translate(_FOLDING), text)


def split(folded: str) -> list[list[str]]:
    """The words of each sentence of a folded text, with `CLAUSE_END` among them. `://` becomes the word `xurl`."""
    if "\n" in folded:
        # A line that starts in lower case was only wrapped.
        folded = re.sub(r"\n(?=[A-Z])(?<![:,]\n)", "\n\n", folded.replace("\r", ""))
    folded = folded.lower()
    for mark, stand_in in _MARKS:
        if mark[0] in folded and mark[1:2] in folded:  # one character is found many times faster than two
            folded = folded.replace(mark, stand_in)
    # Bytes translate several times faster than a regular expression can cut.
    separated = folded.encode().translate(_CLAUSE_MARKS)
    sentences = separated.replace(b"\2", b" , ").decode().split(".")
    return [words for sentence in sentences if (words := sentence.strip(" ,").split())]


def _fold(character: str) -> str:
    code = ord(character)
    if character in _PLAIN:
        return _PLAIN[character]
    if character in _BLANK or unicodedata.category(character) in ("Cf", "Mn", "Me", "Cs"):
        return ""
    if 0x1F150 <= code <= 0x1F189:
        return chr(ord("a") + min((code - 0x1F150) % 32, 25))
    if 0x1F1E6 <= code <= 0x1F1FF:
        return chr(ord("a") + code - 0x1F1E6)
    parts = "".join(part for part in unicodedata.normalize("NFKD", character) if not "\u0300" <= part <= "\u036f")
    plain = unicodedata.normalize("NFC", parts)
    # One ligature expands to eighteen letters, which would multiply the work.
    if len(plain) > 4 or not (plain.isascii() or unicodedata.category(character)[0] in "LMN"):
        return " "
    return plain
