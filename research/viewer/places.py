"""A citation's place, as a page's number or as an address."""

import re
from urllib.parse import quote

from research.audit.citing import Cited


def page_number(where: str) -> int:
    """0 where a passage's place is no page of the file itself."""
    return int(found[1]) if (found := re.match(r"page (\d{1,9})\b", where)) else 0


def web_place(item: Cited) -> str:
    """The address at which a browser opens a web page at the quote, or a PDF at its page."""
    address, _, anchor = (item.citation.url or (item.source.url if item.source else "")).partition("#")
    if page := page_number(item.citation.where):
        return f"{address}#page={page}"
    words = " ".join(item.citation.quote.partition("\n")[0].split()[:8])
    return f"{address}#{anchor}:~:text={quote(words, safe='').replace('-', '%2D')}"
