"""ODT."""

from adapters.formats.office.opendocument import OpenDocument
from adapters.formats.office.runs import add_section
from orchestrator.ports.format import Parsed


def read_odt(document: OpenDocument) -> Parsed:
    blocks = list(document.blocks(document.body))
    add_section(blocks, "Footnotes", document.footnotes)
    title, date = document.package.properties()
    return Parsed(blocks + document.hidden, document.title or title, date=date)
