"""A Word file, in Word's own styles, so that a company's template can restyle it."""

import io
import re

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from orchestrator.model.result import RunResult
from research.render.files.parsing import WebLinksOnly, to_hand_on
from research.render.text import one_line

_INDENT = 18
_PAGE = 432
"""Points between the margins."""
_CODE = "Courier New"
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def content(result: RunResult) -> bytes:
    document, out = docx.Document(), io.BytesIO()
    about = document.core_properties
    about.title, about.author, about.comments = _NOT_IN_XML.sub("", one_line(result.question, 200)), "", ""
    document.styles["Quote"].font.italic = False  # most of a report with no model is quotes
    for node in SyntaxTreeNode(WebLinksOnly().parse(_NOT_IN_XML.sub("", to_hand_on(result)))).children:
        _block(document, node)
    document.save(out)
    return out.getvalue()


def _block(document: Document, node: SyntaxTreeNode, style: str | None = None, depth: int = 0, mark: str = "") -> None:
    match node.type:
        case "heading":
            _inline(document.add_heading(level=int(node.tag[1]) - 1), node)
        case "paragraph":
            paragraph = document.add_paragraph(mark, style)
            paragraph.paragraph_format.left_indent = Pt(_INDENT * depth) if depth else None
            paragraph.paragraph_format.first_line_indent = Pt(-5 * len(mark)) if mark else None
            _inline(paragraph, node)
        case "fence":
            paragraph = document.add_paragraph()
            paragraph.paragraph_format.left_indent = Pt(_INDENT)
            font = paragraph.add_run(node.content.rstrip("\n")).font
            font.name, font.size = _CODE, Pt(9)
        case "blockquote":
            for child in node.children:
                tells_where = child is node.children[-1] and child.children[0].content.startswith("— [")
                _block(document, child, "Caption" if tells_where else "Quote", depth + 1)
        case "bullet_list" | "ordered_list":
            for item in node.children:
                # A quoted list keeps its source's numbers, which Word would count anew.
                own = style is None and node.type == "bullet_list"
                marker = "" if own else f"{item.info}. " if node.type == "ordered_list" else "• "
                for number, child in enumerate(item.children):
                    _block(document, child, "List Bullet" if own else style, depth + (not own), marker * (not number))
        case "table":
            head, *body = (row for part in node.children for row in part.children)
            _table(document, [row.children for row in ([head] if _text(head) or not body else []) + body])


def _table(document: Document, rows: list[list[SyntaxTreeNode]]) -> None:
    """A column is wider the more it holds."""
    needs = [min(max(14, *(len(_text(cell)) for cell in column)), 120) ** 0.5 for column in zip(*rows, strict=True)]
    table = document.add_table(0, len(needs), "Table Grid")
    for column, need in zip(table.columns, needs, strict=True):
        column.width = Pt(_PAGE * need / sum(needs))
    for cells in rows:
        for cell, source in zip(table.add_row().cells, cells, strict=True):
            _inline(cell.paragraphs[0], source, bold=source.type == "th")
    document.add_paragraph()


def _text(node: SyntaxTreeNode) -> str:
    return "".join(each.content for each in node.walk() if each.type == "text")


def _inline(paragraph: Paragraph, node: SyntaxTreeNode, *, bold: bool = False, italic: bool = False) -> None:
    if node.type == "link":
        link = OxmlElement("w:hyperlink")
        target = paragraph.part.relate_to(str(node.attrs["href"]), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link.set(qn("r:id"), target)
        run = paragraph.add_run(_text(node))
        run.underline = True
        run.element.addprevious(link)
        link.append(run.element)
    elif node.children:
        for child in node.children:
            _inline(paragraph, child, bold=bold or node.type == "strong", italic=italic or node.type == "em")
    else:
        run = paragraph.add_run("\n" if node.type.endswith("break") else node.content)
        run.bold, run.italic = bold or None, italic or None
        run.font.name = _CODE if node.type == "code_inline" else None
