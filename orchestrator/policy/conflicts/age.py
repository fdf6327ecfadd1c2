"""What a document says of its own age, and which of two is the one to go by."""

import re
from functools import lru_cache
from urllib.parse import unquote

from orchestrator.model.document import Document
from orchestrator.model.values import Edition, Evidence
from orchestrator.text.dates import DATE, YEAR, iso
from orchestrator.text.terms import sentences, terms

_OPENING = 700
"""Characters. Further down, "superseded" is said of something that the document is about."""
_IN_FORCE = rf"(?im)^(?:valid|effective|(?:last )?updated|revised|issued)\b[a-z :]{{0,9}} ({DATE}|{YEAR})"
_MARKS = {
    "superseded": "superseded|replaced|obsolete|outdated|withdrawn|retired|expired|veraltet"
    "|no longer (?:valid|in force|in effect|current|maintained|applies)",
    "archived": "archived|old",
    "a draft": "draft|entwurf",
}
_FOLDERS = {"archived": "archive?|legacy", "a draft": "drafts|entwürfe"}
_RELEASE_NOTES = r"release ?(?:notes?|log|history)|rel ?notes|change ?log"
_ITSELF = r"\bthis (?:[\w-]+ )?(?:document|page|policy|version|edition|list|manual|guide|handbook|procedure|notice)"
_REPLACES = rf"(?i)(?:{_ITSELF}|^this|^it|^|\band) ?(?:replaces|supersedes)\b|\bersetzt die\b"
VERSION = r"(?:\b(?:v|version |rev\.? ?|revision |edition |release )|(?<=[a-z][ -])(?=\d+\.\d))(\d+(?:\.\d+)*)"


def edition(name: str, document: Document) -> Edition:
    """`name` is the source's own for the document: a path or an address."""
    opening = "\n".join(passage.text for passage in document.passages[:6])[:_OPENING]
    return _edition(name, document.title, opening)


@lru_cache(maxsize=512)  # the rounds of a run, and the rows of a batch, read the same documents
def _edition(name: str, title: str, opening: str) -> Edition:
    path = unquote(name).partition("://")[2].partition("/")[2] if "://" in name else name
    labels = f"{title}\n{path.replace('_', '-')}"
    named = re.findall(rf"(?i)(?<![^\W_])({DATE}|{YEAR})", labels) + re.findall(_IN_FORCE, opening)
    version = re.search(f"{VERSION}(?![\\w-])", labels, re.IGNORECASE) or re.search(f"(?im)^{VERSION}", opening)
    said = (opening[start:end] for start, end in sentences(opening))
    return Edition(
        since=next((day for day in map(iso, named) if day[0] != "-"), ""),
        version=version[1] if version else "",
        mark=_mark(title, path, opening),
        replaces=tuple(map(str, terms(next((one for one in said if re.search(_REPLACES, one)), "")))),
    )


def _mark(title: str, path: str, opening: str) -> str:
    """The word must stand apart, as a stamp does: "Draft beer" is no draft, and git-archive is not archived."""
    *folders, file = path.lower().split("/")
    for mark, words in _MARKS.items():
        stamp = rf"(?:^(?:status: )?|[(\[]|[-–—:,|] )(?:{words})(?: version| copy)?(?: ?[)\]:.!|]| [-–—]| by | on |$)"
        declared = rf"(?:{_ITSELF}|^this) (?:is |was |has been |has )?(?:now |an? )?(?:{words})\b"
        heads = (title, *(line.strip("*_[ ") for line in opening.splitlines()))
        if (
            re.search(stamp, title, re.IGNORECASE)
            or re.search(rf"\b(?:{words.upper()})\b", title)
            or any(re.match(stamp, line, re.IGNORECASE) for line in heads if not re.match("(?i)old|replaced", line))
            or re.search(declared, opening, re.IGNORECASE | re.MULTILINE)
            or re.search(rf"[-_ (](?:{words})\)?\.\w+$", file)
            or any(re.fullmatch(rf"_?(?:{words}|{_FOLDERS.get(mark, words)})", folder) for folder in folders)
        ):
            return mark
    return "release notes" if re.search(_RELEASE_NOTES, f"{title} {re.sub('[-_]', ' ', path)}".lower()) else ""


def outranks(one: Evidence, other: Evidence) -> bool:
    """The first thing that tells them apart decides. What they say comes before metadata, which a copy renews."""
    a, b = one.edition, other.edition
    signs = (
        bool(b.mark) - bool(a.mark),
        replaces(one, other) - replaces(other, one),
        _later(a.since, b.since),
        _later(a.version, b.version),
        _later(one.date or a.since, other.date or b.since),
        bool(a.replaces) - bool(b.replaces),
    )
    return next(filter(None, signs), 0) > 0


def replaces(one: Evidence, other: Evidence) -> bool:
    """It says so, and names the other: by its title, and by its year too if their titles are the same."""
    named = {
        *terms(other.title),
        *([(other.edition.since or other.date or "?")[:4]] if one.title == other.title else []),
    }
    return bool(named) and named.issubset(one.edition.replaces)


def _later(one: str, other: str) -> int:
    """Of dates or versions, as far as both go: 2024 is neither before nor after 2024-03."""
    pairs = zip(re.findall(r"\d+", one), re.findall(r"\d+", other), strict=False)
    return next((int(a) - int(b) for a, b in pairs if int(a) != int(b)), 0)
