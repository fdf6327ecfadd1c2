"""Tell what a document is by its content, and read it. Each reader is imported when its format first comes."""

import re

from adapters.formats.decoding import decode
from adapters.formats.limits import MAX_CHARACTERS, MAX_MARKUP_BYTES, NO_TEXT, TOO_MUCH_TEXT, too_large
from adapters.formats.walls import wall
from orchestrator.errors import Unreadable
from orchestrator.model.document import Document
from orchestrator.text.passages import Block, cut, shorten

MAX_TITLE = 200

_PROLOGUE = r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+"
_WHOLE_PAGE = r"<(?:!doctype\s+html|html|head|body)[\s>]"
_TAG = r"<(?:p|div|h[1-6]|br|a|table|ul|ol|dl|pre|span|b|title|meta|script|style|article|main|section|html|body)[\s>/]"
_CLOSED_ONLY_IN_XML = r"<(?:script|style|title|textarea|iframe)\b[^<>]*+(?<=/)>"
_MARKDOWN_SIGNS = r"\A---\n\w+:|^#{1,6} \S.*\n\n|^```|\]\(https?://"


def parse(data: bytes, *, content_type: str = "", name: str = "", web: bool = False) -> Document:
    """The name and the content type decide only between formats that are all text. Raises `Unreadable`."""
    title, blocks = _read(data, content_type.lower(), name.lower(), web)
    if sum(len(block.text) for block in blocks) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    passages = cut(blocks)
    if all(passage.hidden for passage in passages):
        raise Unreadable(NO_TEXT)
    title = shorten(title or next((block.text for block in blocks[:5] if block.kind == "heading"), ""), MAX_TITLE)
    return Document(title, passages)


def _read(data: bytes, content_type: str, name: str, web: bool) -> tuple[str, list[Block]]:
    if not data.strip():
        raise Unreadable("it is empty")
    # Readers of PDF allow stray bytes before its header; a text that mentions the header has no objects after it.
    if data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"endobj" in data and b"%%EOF" in data[-1024:]):
        from adapters.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(b"PK\x03\x04"):
        from adapters.formats.word import read_docx

        return read_docx(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is encrypted, or in an old Office format; save it as DOCX or PDF with no password")
    if data.startswith(b"version https://git-lfs."):
        raise Unreadable("it is a Git LFS pointer; `git lfs pull` fetches the file itself")
    if len(data) > MAX_MARKUP_BYTES:
        raise Unreadable(too_large(MAX_MARKUP_BYTES))
    text = decode(data, content_type)
    start = text[:4096]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > max(2, len(start) // 50):
        raise Unreadable("it is not HTML, PDF, DOCX or text")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    title, blocks = _read_text(text, content_type, name, web)
    if web and (reason := wall(title, [block for block in blocks if block.kind != "hidden"], text)):
        raise Unreadable(reason)
    return title, blocks


def _read_text(text: str, content_type: str, name: str, web: bool) -> tuple[str, list[Block]]:
    start = text[:16384].lower()
    markdown = "markdown" in content_type or name.endswith((".md", ".markdown", ".mdx"))
    html = "html" in content_type or name.endswith((".html", ".htm", ".xhtml"))
    if re.match(_PROLOGUE + _WHOLE_PAGE, start, re.DOTALL) or (
        not markdown and (re.search(_TAG, start) if html else re.match(_PROLOGUE + _TAG, start, re.DOTALL))
    ):
        from adapters.formats.html import read_html

        is_xml = start.startswith("<?xml") or "xhtml" in content_type or name.endswith(".xhtml")
        return read_html(re.sub(_CLOSED_ONLY_IN_XML, "", text) if is_xml else text, web=web)
    if "x-rst" in content_type or name.endswith((".rst", ".rst.txt")):
        from adapters.formats.rst import read_rst

        return "", read_rst(text)
    if markdown or ((web or not name) and re.search(_MARKDOWN_SIGNS, start, re.MULTILINE)):
        from adapters.formats.markdown import read_markdown

        return read_markdown(text)
    from adapters.formats.plain import read_plain

    return "", read_plain(text)
