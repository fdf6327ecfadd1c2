"""From an index's record, in which any field may be missing or of another type, to a result."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote

from adapters.sources.web.replies import MAX_URL, plain
from orchestrator.errors import BadReply, Unreadable
from orchestrator.model.values import Result
from orchestrator.text.terms import fold
from orchestrator.text.urls import canonical, host_of

MAX_TITLE = 400
MAX_ABSTRACT = 6000
MAX_AUTHORS = 100
_TELLING_TITLE = 4
"""Words. One author has many an "Editorial"."""
_RETRACTED = r"(?i)^\W*(?:retracted|withdrawn)(?: article)?\s*[:\]]"
_ARXIV = r"(?i)(?:arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.)((?:[a-z.-]+/)?[\d.]*\d)"
_BLOCK = r"(?i)</?(?:jats:)?(?:h\d|title|sec|p)(?:\s[^<>]*)?>"


def paper(
    *,
    name: object,
    page: object,
    title: object,
    abstract: object,
    authors: Iterable[object],
    date: object,
    doi: object,
    venue: object,
    text_url: object,
    retracted: bool,
    elsewhere: Iterable[object] = (),
    preprint: bool = False,
) -> Result | None:
    """None if it cannot be cited. `name` is the index's id, and `elsewhere` has the addresses of other copies.

    It is cited by its DOI, but a `preprint` by its `page`: the article with that DOI may say something else.
    """
    found = re.search(r"10\.\d+(?:\.\d+)*/\S{1,300}", unquote(doi)) if isinstance(doi, str) else None
    number = found[0].lower() if found else None
    by_doi = f"https://doi.org/{quote(number, safe='/():;')}" if number else ""
    if not (url := (_address(page) or by_doi) if preprint else (by_doi or _address(page))):
        return None
    heading = _text(title, MAX_TITLE)
    names = tuple(filter(None, (plain(author, 100) for author in authors)))[:MAX_AUTHORS]
    others = [by_doi, *map(_address, (page, text_url, *elsewhere))]
    aliases = [by_doi, *(f"https://arxiv.org/abs/{hit[1]}" for each in others if (hit := re.search(_ARXIV, each)))]
    # A preprint and its article share no id, but mostly their title and first author.
    if names and len(words := re.findall(r"\w+", fold(re.sub(_RETRACTED, "", heading)))) >= _TELLING_TITLE:
        aliases.append(f"{fold(names[0].split()[-1])}: {' '.join(words)}")
    day = re.match(r"[12]\d{3}(?:-\d\d){0,2}", str(date))
    return Result(
        id=plain(name, 300) or url,
        url=url,
        title=heading,
        snippet=_text(abstract, MAX_ABSTRACT),
        where="Abstract",
        publisher=plain(venue, 150),
        date=day[0] if day else None,
        authors=names,
        doi=number,
        retracted=retracted or bool(re.match(_RETRACTED, heading)),
        text_url=_address(text_url),
        aliases=tuple(dict.fromkeys(filter(None, (canonical(url), *aliases)))),
    )


def papers(records: Sequence[Any], convert: Callable[[Any], Result | None], who: str) -> tuple[Result, ...]:
    """Raises `BadReply` if there are records and none is a paper: that is no empty search."""
    found = tuple(filter(None, map(convert, records[:100])))
    if records and not found:
        raise BadReply(f"{who} sent records with no address")
    return found


def at(record: object, *path: str) -> Any:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def each_at(record: object, *path: str) -> list[Any]:
    """One item alone may stand for a list."""
    value = at(record, *path)
    return value if isinstance(value, list) else [] if value is None else [value]


def xml_of(data: bytes) -> Any:
    """The root element. No entity is expanded and nothing is fetched. Raises `Unreadable`."""
    from lxml import etree

    try:
        return etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise Unreadable("it is not XML") from None


def _address(value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    return text if re.fullmatch(r"https?://\S+", text) and host_of(text) and len(text) <= MAX_URL else ""


def _text(value: object, limit: int) -> str:
    """The parts of an abstract have headings, as in <h4>Results</h4>."""
    text = value[: 20 * limit] if isinstance(value, str) else ""
    return plain(re.sub(_BLOCK, " ", re.sub(r"(?i)[:.]?</(?:h\d|(?:jats:)?title)>", ": ", text)), limit)
