"""EPUB: its chapters through the HTML reader, in the order of its spine. EbookLib is AGPL."""

from adapters.formats import html
from adapters.formats.office.package import MISSING, Package, beside, child, own_date
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block


def read_epub(package: Package) -> Parsed:
    index = child(package.xml("META-INF/container.xml"), ".//rootfile").get("full-path", "")
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    locked = {
        beside("", each.get("URI", "")) for each in package.optional("META-INF/encryption.xml").iter("CipherReference")
    }
    # Many books set a chapter's title in a mere paragraph, and name it as such only in their table of contents.
    contents = beside(index, items.get(child(book, "spine").get("toc"), MISSING).get("href", ""))
    names = {
        beside(contents, child(point, "content").get("src", "").partition("#")[0]): point.findtext("navLabel/text", "")
        for point in reversed(list(package.optional(contents).iter("navPoint")))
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
            chapter = html.read(RawFile(package.checked(package.read(part)), "chapter.xhtml")).blocks
            if part in names and not any(block.kind == "heading" for block in chapter[:3]):
                blocks.append(Block(names[part], "heading", 1))
            blocks += chapter
    published = book.findtext(".//date", "").strip()
    modified = next((meta.text or "" for meta in book.iter("meta") if meta.get("property") == "dcterms:modified"), "")
    notes = [f"{len(missing)} of its chapters are missing from the file; copy it again"] if missing else []
    date = own_date(published + "-01-01"[max(0, len(published) - 4) :]) or own_date(modified)
    return Parsed(blocks, book.findtext(".//title", "").strip(), date=date, notes=notes)
