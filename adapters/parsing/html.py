"""HTML to blocks. resiliparse builds the tree as a browser does, unclosed tags and all."""

from resiliparse.parse.html import HTMLTree

from adapters.parsing.hiding import hidden_names
from adapters.parsing.html_blocks import Element, Walk
from adapters.parsing.main_content import Pruner, densest, without_link_lists
from orchestrator.passages import Block


def read_html(text: str, *, web: bool = False) -> tuple[str, list[Block]]:
    tree = HTMLTree.parse(text)
    body: Element = tree.body
    title = " ".join((tree.title or "").split())
    if body is None:  # a frameset
        return title, []
    document: Element = tree.document
    hidden = hidden_names(sheet.text for sheet in document.query_selector_all("style").values())
    for element in body.query_selector_all("script, style").values():
        element.remove()
    walk = Walk(Pruner(body, furniture=web, comments=web), hidden)
    walk.read(body)
    return title, [*without_link_lists(densest(walk.blocks) if web else walk.blocks), *walk.hidden]
