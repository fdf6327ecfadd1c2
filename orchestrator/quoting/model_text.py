"""Take out of a model's own words what only the store may supply: links, citation marks and passage names."""

import re
import unicodedata

from orchestrator.quoting.quotes import UNSPACED
from orchestrator.text.languages import language_of
from orchestrator.text.negation import is_negated
from orchestrator.text.terms import stem, stems, typed_keywords, words

MAX_CHARACTERS = 2000
_MAX_PASSES = 5

_TAIL = rf"[^\s<>\"`{UNSPACED}\u3000-\u303f\uff00-\uffef]"
_ADDRESS = (
    rf"(?i)(?:[a-z][a-z0-9+]{{0,15}}://|(?<![\w/])//(?=[\w-]+\.)|(?<![a-z0-9])www\."
    r"|(?<![a-z])(?:mailto|javascript|vbscript|data|tel):(?=\S)"
    rf"|(?<![a-z0-9.+_-])[a-z0-9.+_-]+@(?=[a-z0-9-]+\.[a-z])"
    rf"|(?<![a-z0-9.-])(?:[a-z0-9-]+\.)+(?:(?:com|org|net|edu|gov|io|co|ly|me|ai|app|dev|info|xyz)/|[a-z]+/\S{{0,99}}\?))"
    rf"{_TAIL}*"
)
_MARKDOWN_LINK = r"(!?)\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)"
_TAG = r"(?i)</a>|<(?:a|img|iframe|script|link|form|video|audio|source|object|embed)\s[^<>]*>"
_LABEL = r"(?:(?i:passages?|sources?|refs?\.?|see)\s?:?\s?)"
_MORE = r"(?:\s?(?:[,;&–-]|and)\s?P?\d{1,3})*"
_MARK = (
    rf"\[\^?{_LABEL}?P?\d{{1,3}}{_MORE}\]|[(（]{_LABEL}?P\d{{1,3}}{_MORE}[)）]|\({_LABEL}\d{{1,3}}{_MORE}\)"
    r"|【P?\d[^【】]{0,40}】"
)
_NAME = r"(?<![A-Za-z0-9_])P\d{1,3}(?![A-Za-z0-9_])"
_OF_GAPS = """answer ask available cover describe detail document evidence explicitly find give given information
known list mention missing passage provide question said say source specific specify state tell text told unclear
unknown unspecified"""
_OWN_WORDS = 3
_COPIED = 4


def tells_what_is_missing(gap: str, question: str, shown: str) -> bool:
    """A gap cites nothing, so it may only say which part of the question is left open, in much the question's words."""
    said = words(gap := clean(gap, known=question))
    allowed = stems(f"{question} {_OF_GAPS}")
    own = [word for word in typed_keywords(gap[:1].lower() + gap[1:]) if stem(word) not in allowed]
    runs = (f" {' '.join(said[at : at + _COPIED])} " for at in range(len(said) - _COPIED + 1))
    passages, asked = (f" {' '.join(words(text))} " for text in (shown, question))
    if not own:
        return bool(said)
    copied = any(
        run in passages and run not in asked and not allowed.issuperset(map(stem, typed_keywords(run))) for run in runs
    )
    plain = all(word.isalpha() and word == word.lower() for word in own) or language_of(gap) == "de"
    of_a_lack = is_negated(gap) or not stems(gap).isdisjoint(stems("missing unclear unknown unspecified"))
    return of_a_lack and plain and len(own) <= _OWN_WORDS and not copied


def clean(text: str, quoted: str = "", known: str = "") -> str:
    """One line of plain text.

    A link or an index such as `argv[1]` stays if it stands in `quoted`; a name such as P99 stays if it is in `known`.
    """
    text = "".join(c for c in " ".join(text.split()) if _visible(c))
    if len(text) > MAX_CHARACTERS:
        text = text[:MAX_CHARACTERS] + " …"
    # Taking one thing out can join its neighbours into another: "ht[1]tp://…".
    for _ in range(_MAX_PASSES):
        before = text
        text = _without_addresses(_without_marks(_without_markup(text, quoted), quoted, known), quoted)
        if text == before:
            return text if any(c.isalnum() for c in text) else ""
        text = re.sub(r"(?<!\w)(?:\( ?\)|\[ ?\]|< ?>)", "", text)
        text = re.sub(r" ([.,;:!?])(?= |$)", r"\1", " ".join(text.split()))
    return ""


def links(text: str) -> set[str]:
    """Its addresses, but for those of email."""
    found = (_split_address(address)[0] for address in re.findall(_ADDRESS, text))
    return {link for link in found if "@" not in link or "/" in link}


def _visible(character: str) -> bool:
    # The two joiners are part of Persian and Indic spelling.
    return character in "\u200c\u200d" or unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def _without_markup(text: str, quoted: str) -> str:
    def label(link: re.Match[str]) -> str:
        if link[0] in quoted:
            return link[0]
        return "" if link[1] or re.fullmatch(r"P?\d+", link[2]) else link[2]

    text = re.sub(_TAG, lambda tag: tag[0] if tag[0] in quoted else "", text)
    text = re.sub(_MARKDOWN_LINK, label, re.sub(_MARKDOWN_LINK, label, text))  # twice, for an image inside a link
    # Brackets nested more deeply than the pattern follows are still a link to Markdown, until a space parts them.
    return re.sub(r"\]\(([^\s\]]*)", lambda rest: rest[0] if rest[0].rstrip(".,") in quoted else f"] ({rest[1]}", text)


def _without_addresses(text: str, quoted: str) -> str:
    allowed = {_split_address(address)[0] for address in re.findall(_ADDRESS, quoted)}

    def address(match: re.Match[str]) -> str:
        link, punctuation = _split_address(match[0])
        return match[0] if link in allowed else punctuation

    return re.sub(_ADDRESS, address, text)


def _split_address(found: str) -> tuple[str, str]:
    """The address, and the punctuation of the sentence around it."""
    link = found.rstrip(".,;:!?'’”*)]")
    if link.count("(") > link.count(")") and found[len(link) :].startswith(")"):
        link += ")"
    return link, found[len(link) :]


def _without_marks(text: str, quoted: str, known: str) -> str:
    real_names = set(re.findall(_NAME, f"{quoted} {known}")) if "P" in text else set()

    def is_real(found: str) -> bool:
        return bool(names := re.findall(_NAME, found)) and real_names.issuperset(names)

    def mark(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - 1) : match.start()]
        if match[0].startswith("["):
            is_code = before.isalnum() or before == "]" or "," in match[0]
            return match[0] if is_code and before + match[0] in quoted else ""
        return match[0] if is_real(match[0]) and match[0] in quoted else ""

    def name(match: re.Match[str]) -> str:
        if is_real(match[0]):
            return match[0]
        if match[0] == match.string.rstrip(".: "):
            return ""
        sources = "sources" if len(re.findall(_NAME, match[0])) > 1 else "source"
        return f"the {sources}" if match.start() else f"The {sources}"

    text = re.sub(_MARK, mark, text)
    return re.sub(rf"(?i:(?:\bthe )?\b(?:passage|source)s? )?{_NAME}(?:(?:,| and|, and) {_NAME})*", name, text)
