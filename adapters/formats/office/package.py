"""The ZIP of XML parts that Office, OpenDocument and EPUB files all are, unpacked within limits."""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from adapters.formats.limits import MAX_UNPACKED_BYTES, MAX_XML_TAGS
from orchestrator.errors import Unreadable

_LEAST_BYTES = 2000
"""What any part counts for, so that a tiny one cannot be read without end."""
MISSING = Element("missing")
# zipfile has no one error for a damaged archive: its flags, methods and offsets each fail in their own way.
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, NotImplementedError, ValueError, OSError, LookupError)
_TEMPLATE_TIMES = (
    "2013-12-23T23:15",  # python-docx
    "2013-01-27T09:1",  # python-pptx
    "2006-09-16T00:00",  # Excel's empty workbooks, which libraries copy
    "2015-06-05T18:1",
    "2006-08-16T00:00",  # PowerPoint's empty deck
    "2000-01-01T00:00",  # reproducible builds
)


class Package:
    """The limits hold for all that is read of it together. Pictures are never unpacked."""

    def __init__(self, archive: zipfile.ZipFile, kind: str) -> None:
        self.kind = kind
        self._archive = archive
        self._members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        self._bytes = self._tags = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        member = self._members[name.lower()]
        if member.flag_bits & 1:
            raise encrypted(self.kind)
        self._bytes += max(member.file_size, _LEAST_BYTES)
        if self._bytes > MAX_UNPACKED_BYTES:
            raise Unreadable(f"the {self.kind} unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB; split it")
        with self._archive.open(member) as packed:
            return packed.read(member.file_size)  # with a size, so that an archive that lies is not unpacked whole

    def checked(self, xml: bytes) -> bytes:
        self._tags += xml.count(b"<")
        if self._tags > MAX_XML_TAGS:
            raise Unreadable(f"the {self.kind} has more than {MAX_XML_TAGS:,} XML tags; split it")
        if b"<!ENTITY" in xml or "<!ENTITY".encode("utf-16-le")[:-1] in xml:
            raise Unreadable(f"the {self.kind} declares XML entities, which no office program does")
        return xml

    def xml(self, name: str) -> Element:
        """Tags lose their namespaces, which differ between the strict and the usual form of a format."""
        root = fromstring(self.checked(self.read(name)))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def optional(self, name: str) -> Element:
        return self.xml(name) if name in self else MISSING

    def links(self, name: str) -> "Links":
        folder, base = posixpath.split(name)
        return Links(name, self.optional(posixpath.join(folder, "_rels", f"{base}.rels")))

    def main_part(self) -> str:
        """Of an Office file."""
        usual = (name for name in self._members if re.fullmatch(r"\w+/(document\d*|workbook|presentation)\.xml", name))
        return self.links("").of_kind("officeDocument") or next(usual, "")

    def properties(self) -> tuple[str, datetime.date | None]:
        """An Office or OpenDocument file's title, and the day that it was last saved."""
        core = self.optional("meta.xml" if "meta.xml" in self else "docProps/core.xml")
        times = (core.findtext(f".//{tag}") or "" for tag in ("modified", "date", "created", "creation-date"))
        title = (core.findtext(".//title") or "").strip()
        untitled = title in ("PowerPoint Presentation", "Presentation", "Slide 1", "Word Document", "Untitled")
        return "" if untitled else title, next(filter(None, map(own_date, times)), None)


class Links:
    """The parts that one part of an Office file refers to."""

    def __init__(self, name: str, relationships: Element) -> None:
        self._by_id = {link.get("Id"): beside(name, link.get("Target", "")) for link in relationships}
        self._kinds = {link.get("Id"): link.get("Type", "").rpartition("/")[2] for link in relationships}

    def all_of_kind(self, kind: str) -> list[str]:
        return [part for key, part in self._by_id.items() if self._kinds[key] == kind]

    def of_kind(self, kind: str) -> str:
        return next(iter(self.all_of_kind(kind)), "")

    def target(self, element: Element, name: str = "id") -> str:
        return self._by_id.get(attribute(element, name), "")


@contextmanager
def opened(data: bytes, kind: str) -> Iterator[Package]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield Package(archive, kind)
    except _DAMAGE as error:
        raise damaged(kind) from error


def damaged(kind: str) -> Unreadable:
    return Unreadable(f"the {kind} is damaged or cut short; save or copy it again")


def encrypted(kind: str) -> Unreadable:
    return Unreadable(f"the {kind} is encrypted; save a copy with no password")


def beside(name: str, target: str) -> str:
    """The part that `target` names, seen from the part `name`."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(name), unquote(target))).lstrip("/")


def own_date(time: str) -> datetime.date | None:
    """None for what a library or a template left there."""
    with suppress(ValueError):
        day = datetime.date.fromisoformat(time.strip()[:10])
        if day.year > 1980 and not time.strip().startswith(_TEMPLATE_TIMES):
            return day
    return None


def attribute(element: Element, name: str) -> str:
    """One that has a namespace, whichever that is."""
    ending = f"}}{name}"
    for key, value in element.items():
        if key.endswith(ending):
            return value
    return ""


def child(element: Element, path: str) -> Element:
    found = element.find(path)
    return MISSING if found is None else found


def whole(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 12 else default


def setting(element: Element, path: str) -> str | None:
    """A property of Word's: None when it is absent, and "" when it is there with no value."""
    found = element.find(path)
    return None if found is None else attribute(found, "val")


def is_on(element: Element, path: str) -> bool:
    return setting(element, path) not in (None, "0", "false", "off")
