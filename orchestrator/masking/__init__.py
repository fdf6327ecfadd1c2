"""Masks what must not leave the machine: credentials, emails, phone numbers, tokens and long hex strings.

Each finder yields spans, and overlapping spans become one mark, so the order of the finders cannot leave half a
secret behind. A pattern either has bounded repeats or can start only where a run starts, which keeps the cost linear.
Patterns are strings, which `re` compiles and caches when a text first shows a sign that one could match.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from string import hexdigits

from orchestrator.masking.credentials import credential_spans, looks_random
from orchestrator.masking.phones import phone_spans
from orchestrator.masking.prefilter import BASE64, Prefilter, alphabet

_MOST_REPEATED = 50
LEFT_OUT = "•••"
_EXAMPLE = r"(?i)\bpass(?:word|phrase|wort)(?::| is)? ?[\"'`]?"

_Span = tuple[int, int, str]
_Finder = Callable[[Prefilter], Iterable[_Span]]

# Scripts written without spaces are left out, or the sentence around an address would go with it.
_LETTER = r"A-Za-z0-9\u00c0-\u024f\u0370-\u052f"
_LOCAL = rf"[{_LETTER}._%+'-]"
_AT = r"(?:[@＠]|&#0?64;|&#x40;| ?[\[({](?i:at)[\])}] ?)"
_DOT = r"(?:\.| ?[\[({](?i:dot)[\])}] ?)"
_EMAIL = rf"(?<!{_LOCAL}){_LOCAL}++{_AT}(?:[{_LETTER}-]{{1,63}}+{_DOT}){{1,8}}(?P<ending>[^\W\d_\u2e80-\uffff]{{2,24}})"
_FILE_ENDINGS = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "css", "js", "service", "socket", "timer"})
_HEX = (
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|(?:0x)?[0-9a-fA-F]{24,}|(?:[0-9a-fA-F]{2}:){15,}[0-9a-fA-F]{2}"
)
_HEX_ALPHABET = alphabet(hexdigits + ":-")


def mask(text: str) -> str:
    """`text` with `[token]`, `[email]`, `[phone]` and `[hex]` in place of what they name. Mask before cutting."""
    return _replace(text, _everything)


def mask_credentials(text: str) -> str:
    """`text` with `[token]` in place of each credential, and nothing else changed."""
    masked = _replace(text, _credentials)
    return masked if masked == text else mask_repeats(masked, credentials_in(text))


def mask_repeats(text: str, secrets: Sequence[str]) -> str:
    """A password is known by its label, and may stand again without one."""
    for secret in secrets[:_MOST_REPEATED]:
        text = text.replace(secret, "[token]")
    return text


def holds_credential(text: str) -> bool:
    """Whether `text` seems to hold a real secret, as opposed to a mention, a placeholder or a hash."""
    return any(_spans(text, _credentials))


def credentials_in(text: str) -> list[str]:
    """The secrets themselves, longest first."""
    return sorted({text[start:end] for start, end, _ in _spans(text, _credentials)}, key=lambda s: (-len(s), s))


def without_example_passwords(question: str) -> str:
    """`Is password: Windows11 allowed?` is about a rule, and may be asked. The word may yet be someone's password."""
    if not re.search("[?？]", question) or re.search(r"(?i)\b(?:my|our|mine|ours|his|her|their)\b", question):
        return question
    words = credentials_in(question)
    if not words or not all(re.fullmatch(r"[A-Za-z]{3,20}\d{1,4}!?", word) for word in words):
        return question
    left = re.sub("|".join(map(re.escape, words)), LEFT_OUT, question)
    return left if left.count(LEFT_OUT) == len(re.findall(_EXAMPLE + re.escape(LEFT_OUT), left)) else question


def _credentials(prefilter: Prefilter) -> Iterator[_Span]:
    return ((start, end, "[token]") for start, end in credential_spans(prefilter))


def _everything(prefilter: Prefilter) -> Iterator[_Span]:
    phones = ((start, end, "[phone]") for start, end in phone_spans(prefilter))
    return chain(
        _credentials(prefilter), _emails(prefilter), phones, _hex_strings(prefilter), _random_strings(prefilter)
    )


def _emails(prefilter: Prefilter) -> Iterator[_Span]:
    for found in prefilter.find(_EMAIL, "@", "＠", "&#", "[at", "(at", "{at"):
        if found["ending"].lower() not in _FILE_ENDINGS:
            yield found.end() - len(found[0].lstrip("'.")), found.end(), "[email]"


def _hex_strings(prefilter: Prefilter) -> Iterator[_Span]:
    if not prefilter.has_run(_HEX_ALPHABET, 24):
        return
    for found in re.finditer(_HEX, prefilter.text):
        if not found[0].isdigit():
            yield *found.span(), "[hex]"


def _random_strings(prefilter: Prefilter) -> Iterator[_Span]:
    if not prefilter.has_run(BASE64, 20):
        return
    for run in re.finditer(r"[A-Za-z0-9+/_-]{20,}={0,2}", prefilter.text):
        # A slash is part of base64, but in a path only the random step should go.
        if "/" in run[0] and looks_random(run[0]) and not re.search(r"(?:^|/)[a-z]{3,}/", run[0]):
            yield *run.span(), "[token]"
            continue
        for step in re.finditer(r"[^/]{20,}", run[0]):
            parts = [step] if looks_random(step[0]) else []
            spans = [part.span() for part in parts] or [
                (step.start() + part.start(), step.start() + part.end())
                for part in re.finditer(r"[A-Za-z0-9]{20,}", step[0])
                if looks_random(part[0])
            ]
            for start, end in spans:
                yield run.start() + start, run.start() + end, "[token]"


def _spans(text: str, find: _Finder) -> Iterator[_Span]:
    """What `find` sees in the text as it is and, as a URL may hide the same things, with its escapes undone."""
    yield from find(Prefilter(text))
    if text.isascii() and "%" not in text:
        return
    pieces: list[str] = []
    places: list[int] = []
    saved = [0]
    done = 0
    for escape in re.finditer(r"%(?:25){0,3}([0-9A-Fa-f]{2})|[\u00ad\u200b-\u200d\u2060\ufeff]", text):
        # A byte of a longer character only has to stay a letter.
        plain = "" if not escape[1] else chr(byte) if (byte := int(escape[1], 16)) < 128 else "é"
        pieces += text[done : escape.start()], plain
        places.append(escape.start() - saved[-1])
        saved.append(saved[-1] + len(escape[0]) - len(plain))
        done = escape.end()
    if pieces:
        for start, end, mark in find(Prefilter("".join(pieces) + text[done:])):
            yield start + saved[bisect_left(places, start)], end + saved[bisect_left(places, end)], mark


def _replace(text: str, find: _Finder) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, mark in sorted(_spans(text, find), key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += text[done:start], mark
        done = max(done, end)
    return "".join(pieces) + text[done:]
