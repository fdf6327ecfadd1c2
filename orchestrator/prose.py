"""Take out of a model's own words what only the store may supply: links, citation marks and passage names."""

import re
import unicodedata

from orchestrator.quotes import UNSPACED

MAX_CHARACTERS = 2000
_MAX_PASSES = 5

_TAIL = rf"[^\s<>\"`{UNSPACED}\u3000-\u303f\uff00-\uffef]"
_ADDRESS = (
    rf"(?i)(?:[a-z][a-z0-9+]{{0,15}}://|(?<![a-z0-9])www\.|(?<![a-z])(?:mailto|javascript|vbscript|data|tel):(?=\S)"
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


def clean(text: str, quoted: str = "", known: str = "") -> str:
    """One line of plain text.

    A link or an index such as `argv[1]` stays if it stands in `quoted`; a name such as P99 stays if it is in `known`.
    """
    text = "".join(c for c in " ".join(text.split()) if _visible(c))
    if len(text) > MAX_CHARACTERS:
        text = text[:MAX_CHARACTERS] + " …"
    # Taking one thing out can join its neighbours into another: "ht[1]tp://…".
    for _ in range(_MAX_PASSES):
        before, text = text, _without_marks(_without_links(text, quoted), quoted, known)
        if text == before:
            return text if any(c.isalnum() for c in text) else ""
        text = re.sub(r"(?<!\w)(?:\( ?\)|\[ ?\]|< ?>)", "", text)
        text = re.sub(r" ([.,;:!?])(?= |$)", r"\1", " ".join(text.split()))
    return ""


def _visible(character: str) -> bool:
    # The two joiners are part of Persian and Indic spelling.
    return character in "\u200c\u200d" or unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def _without_links(text: str, quoted: str) -> str:
    allowed = {_split_address(address)[0] for address in re.findall(_ADDRESS, quoted)}

    def markdown(match: re.Match[str]) -> str:
        if match[0] in quoted:
            return match[0]
        return "" if match[1] or re.fullmatch(r"P?\d+", match[2]) else match[2]

    def address(match: re.Match[str]) -> str:
        link, punctuation = _split_address(match[0])
        return match[0] if link in allowed else punctuation

    text = re.sub(_MARKDOWN_LINK, markdown, text)
    text = re.sub(_TAG, lambda match: match[0] if match[0] in quoted else "", text)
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
        return "the source" if match.start() else "The source"

    text = re.sub(_MARK, mark, text)
    return re.sub(rf"(?i:(?:\bthe )?\b(?:passage|source)s? )?{_NAME}(?:(?:,| and|, and) {_NAME})*", name, text)
