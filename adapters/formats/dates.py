"""The date that a document's metadata gives it."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

_FIELDS = (
    *"datemodified modifiedtime modified lastmod lastmodified lastmodifiedat lastupdated lastupdate updated".split(),
    *"updatedtime revised date datepublished publishedtime published publishdate pubdate issued".split(),
    *"citationpublicationdate citationdate datecreated created".split(),
)
"""Best first: when it was last changed says how far it can be trusted today."""
_ISO = re.compile(r"\s*[\"']?(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def stated_date(fields: Iterable[tuple[str, str]]) -> datetime.date | None:
    """From names and values, such as ("dcterms.modified", "2024-05-01"). 01/02/2024 is ambiguous, and gives none."""
    found: dict[str, datetime.date] = {}
    for name, value in fields:
        if day := _ISO.match(value):
            with suppress(ValueError):
                key = re.sub(r"^.*[.:]|[^a-z]", "", name.lower())
                found.setdefault(key, datetime.date(*map(int, day.groups())))
    return next((found[key] for key in _FIELDS if key in found and found[key].year > 1970), None)
