"""ODT."""

from adapters.formats.office.opendocument import OpenDocument
from orchestrator.ports.format import Parsed
from orchestrator.text.passages import Block


def read_odt(document: OpenDocument) -> Parsed:
    blocks = list(document.blocks(document.body))
    blocks += (Block("Footnotes", "heading", 1), *document.footnotes, *document.hidden)
    title, date = document.package.properties()
    return Parsed(blocks, document.title or title, date=date)
