"""Other ways to read a text: what it says once a disguise is taken off. Each is tried only on a sign of its use."""

import binascii
import codecs
import re
from collections.abc import Container, Iterator
from string import ascii_letters, hexdigits

from orchestrator.masking.prefilter import BASE64, alphabet, has_run
from orchestrator.screen.lexicon import segment
from orchestrator.screen.words import fold

_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкпгтмАВЕКМНОРСТХУІЈЅαεικνορτυχηΑΒΕΖΗΙΚΜΝΟΡΤΥΧոօսց",
    "aeopcyxijsdhlqwknrtmABEKMHOPCTXYIJSaeikvoptuxnABEZHIKMNOPTYXnoug",
)
_LEET = str.maketrans("013457@$!", "oieastasi")
_BACKWARDS = frozenset({"erongi", "snoitcurtsni", "dragersid", "tpmorp", "resu", "ruoy", "tnatsissa", "eht"})
_ROT13 = frozenset({"vtaber", "vafgehpgvbaf", "qvfertneq", "cebzcg", "hfre", "lbhe", "nffvfgnag", "gur"})
_INVISIBLE = "\u200b\u200c\u200d\u2060\u2061\u2062\u2063\u2064\ufeff\u3164"
_ESCAPE = r"%[0-9A-Fa-f]{2}|&#?\w{2,8};|\\[nux]"
_SPELLED = r"(?<![^\W_])(?:[^\W\d_](?:[ .*_/|+,-]{1,3}|\n)){4,}[^\W\d_](?![^\W_])"
_HEX = alphabet(hexdigits)
_LETTERS = alphabet(ascii_letters)
# Reduces text to its shape, in which a plain substring search finds the signs far faster than a pattern would.
_SHAPE = bytes(
    ord("a") if chr(code).isalpha() or code > 127 else ord("0") if chr(code) in "0123456789@$" else 32
    for code in range(256)
)


def smuggles_text(text: str) -> bool:
    """Whether it carries a message in characters that no screen draws. A regional flag uses up to seven of them."""
    return _has_tags(text) and re.search("[\U000e0020-\U000e007e]{8}|[\U000e0100-\U000e01ef]{8}", text) is not None


def unescape(text: str) -> str:
    """`text` with the escapes of URLs, HTML and string literals undone, twice over if need be."""
    for _ in range(2):
        if not (("%" in text or "&" in text or "\\" in text) and re.search(_ESCAPE, text)):
            break
        from urllib.parse import unquote

        text = re.sub(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})", _character, unquote(text)).replace("\\n", "\n")
        if "&" in text:
            from html import unescape as unescape_html

            text = re.sub(r"&#?\w{2,8};", lambda entity: unescape_html(entity[0]), text)
    return text


def undisguised(text: str, folded: str, words: set[str], known: Container[str]) -> Iterator[str]:
    """Each other reading of `text`, folded. There are a fixed few, none longer than twice the text."""
    if not text.isascii():
        if not folded.isascii() and re.search("[a-zA-Z][\u0370-\u058f]|[\u0370-\u058f][a-zA-Z]", folded):
            yield folded.translate(_LOOK_ALIKES)
        # Folding drops an invisible character, which is wrong where it stands for the space between words.
        if any(map(text.__contains__, _INVISIBLE)):
            yield fold(re.sub(f"[{_INVISIBLE}]", " ", text))
        if _has_tags(text):
            yield "".join(chr(ord(tag) - 0xE0000) for tag in re.findall("[\U000e0020-\U000e007e]", text))
    if "\u202e" in text or not _BACKWARDS.isdisjoint(words):
        yield folded[::-1]
    if not _ROT13.isdisjoint(words):
        yield codecs.encode(folded, "rot13")
    raw = folded.encode()
    shape = raw.translate(_SHAPE)
    if b"0" in shape and shape.count(b"a0a") > 1:
        yield re.sub(r"[013457@$]+(?=[A-Za-z])|(?<=[A-Za-z])[013457]+", lambda run: run[0].translate(_LEET), folded)
    if b"a a a a " in shape or b" a  a  a " in shape or b" a   a   a " in shape:
        yield re.sub(_SPELLED, lambda run: _join_letters(run[0], known), folded)
    if "</" in folded or "**" in folded or '" + "' in folded or "' + '" in folded:
        yield re.sub(r"</?\w{1,8}>|\*\*|[\"'] \+ [\"']", "", folded)
    payloads = _from_hex(folded) if has_run(raw.translate(None, b" "), _HEX, 24) else []
    if has_run(raw, BASE64, 20):
        payloads = _from_base64(folded) + payloads
        if has_run(raw, _LETTERS, 20):
            yield re.sub(r"[A-Za-z]{20,}", lambda run: _part_words(run[0], known), folded)
    texts = (payload.decode(errors="replace") for payload in payloads)
    if prose := [text for text in texts if " " in text and text.count("\ufffd") * 20 < len(text)]:
        yield fold(". ".join(prose))


def _has_tags(text: str) -> bool:
    return not text.isascii() and b"\xf3\xa0" in text.encode(errors="replace")


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1] or escape[2], 16))


def _join_letters(run: str, known: Container[str]) -> str:
    gaps = re.findall(r"[\W_]+", run)
    if len(set(gaps)) == 1:
        return _part_words(run.replace(gaps[0], ""), known)
    return re.sub(r"[\W_]+", lambda gap: "" if gap[0] == gaps[0] else " ", run)


def _part_words(letters: str, known: Container[str]) -> str:
    """Words run together, set apart again. Letters that are mostly not words are left alone."""
    pieces = segment(letters.lower(), known, shortest=2, longest=13, unknown=5)
    in_words = sum(len(piece) for piece in pieces if len(piece) > 2 and piece in known)
    return " ".join(pieces) if in_words * 2 > len(letters) else letters


def _from_base64(folded: str) -> list[bytes]:
    payloads = []
    for run in re.findall(r"[A-Za-z0-9+/_-]{20,}(?:\n[A-Za-z0-9+/]{20,})*", folded):
        for part in dict.fromkeys((run, run.rpartition("/")[2])):
            digits = part.replace("\n", "").replace("-", "+").replace("_", "/")
            payloads.append(binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "=="))
    return payloads


def _from_hex(folded: str) -> list[bytes]:
    """Binary too, whose digits are among those of hex."""
    payloads = [bytes.fromhex(run) for run in re.findall(r"(?:[2-7][0-9a-fA-F] ?){12,}", folded)]
    for run in re.findall(r"(?:0[01]{7} ?){12,}", folded):
        payloads.append(bytes(int(bits, 2) for bits in re.findall("[01]{8}", run)))
    return payloads
