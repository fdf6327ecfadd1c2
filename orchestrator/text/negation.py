"""Whether a clause denies something, and what."""

import re
from functools import lru_cache

from orchestrator.text.languages import language_of
from orchestrator.text.terms import stem, typed_keywords

_ENGLISH = r"not|no|never|none|nor|neither|nothing|nobody|cannot|without|\w+n['’]t|non(?=-)|false|untrue"
_OTHERS = (
    r"nicht|kein\w{0,2}|nie|niemals|ohne|ne|pas|jamais|aucune?|sans|nunca|ningun[ao]?|sin|não|nenhuma?|senza|mai|non"
    r"|niet|geen|nooit|ikke|inte|ingen|ei|nem|değil|не|нет|без"
)
_UNSPACED = r"不|没有?|無|无|未|ない|ません|않|없"
_FORBIDS = (
    r"(?i)\b(?:prohibited|forbidden|banned|disallowed|unable|impossible|unsupported|unavailable|lacks?|fails? to)\b"
)
# These set a limit, answer a question or go on to add something. They deny nothing.
_NO_DENIAL = (
    r"(?i)^\W*no[,.:;]|\bno\. ?\d|\bnot (?:only|just)\b|\bor not\b|\bnot limited to\b|--no-"
    r"|(?:\bno|not|n['’]t) (?:\w+ ){0,2}?(?:exceed|(?:more|less|fewer|later|earlier|longer|greater) than)"
)
_FILLERS = frozenset(["true", "case", "longer", "always", "yet"])


def denied(clause: str) -> set[str] | None:
    """The stem that follows each word of denial. None where there is no such word."""
    clause = re.sub(_NO_DENIAL, " ", clause)
    others = "" if language_of(clause) == "en" else f"|{_OTHERS}"
    found = list(re.finditer(rf"(?i)\b(?:{_ENGLISH}{others})\b|{_UNSPACED}", clause))
    after = ([word for word in typed_keywords(clause[each.end() :]) if word not in _FILLERS] for each in found)
    return {stem(rest[0]) for rest in after if rest} if found else None


@lru_cache(maxsize=1024)
def is_negated(clause: str) -> bool:
    """By a word of denial, or by one such as "forbidden"."""
    return (denied(clause) is not None) != bool(re.search(_FORBIDS, clause))
