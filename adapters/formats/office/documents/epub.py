"""EPUB: its chapters through the HTML reader, in the order of its spine."""

import re

from adapters.formats.decoding import decode
from adapters.formats.html import read_html
from adapters.formats.office.package import Package, beside, child, own_date
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed
from orchestrator.text.passages import Block

_CLOSED_ONLY_IN_XML = re.compile(r"<(?:script|style|title|textarea|iframe|a)\b[^<>]*+(?<=/)>")


def read_epub(package: Package) -> Parsed:
    index = child(package.xml("META-INF/container.xml"), ".//rootfile").get("full-path", "")
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    locked = {
        beside("", each.get("URI", "")) for each in package.optional("META-INF/encryption.xml").iter("CipherReference")
    }
    blocks: list[Block] = []
    missing = []
    for entry in dict.fromkeys(entry.get("idref") for entry in book.iterfind("spine/itemref")):
        if (item := items.get(entry)) is None or "nav" in item.get("properties", "").split():
            continue
        part = beside(index, item.get("href", ""))
        if part in locked:
            raise Unreadable("the EPUB is locked with DRM; use a copy without it")
        if part not in package:
            missing.append(part)
        elif "html" in item.get("media-type", "html"):
            page = decode(package.checked(package.read(part))).replace("\r\n", "\n")
            blocks += read_html(_CLOSED_ONLY_IN_XML.sub("", page))[1]
    published = book.findtext(".//date", "").strip()
    modified = next((meta.text or "" for meta in book.iter("meta") if meta.get("property") == "dcterms:modified"), "")
    notes = [f"{len(missing)} of its chapters are missing from the file; copy it again"] if missing else []
    date = own_date(published + "-01-01"[max(0, len(published) - 4) :]) or own_date(modified)
    return Parsed(blocks, book.findtext(".//title", "").strip(), date=date, notes=notes)
