"""The door to every format: choose the plug-in by content, content type and name, and cut what it gives."""

import re
from dataclasses import replace

from adapters import registry
from adapters.formats import endings
from adapters.formats.decoding import decode
from adapters.formats.limits import MAX_CHARACTERS, NO_TEXT, TOO_MUCH_TEXT
from adapters.formats.written_dates import named_date, written_date
from orchestrator.errors import BadInput, Unreadable
from orchestrator.model.document import Document
from orchestrator.ports.format import FormatPlugin, Parsed, RawFile
from orchestrator.text.passages import cut, shorten

MAX_TITLE = 200
MAX_NOTES = 20

_PAGES = ("html", "htm", "xhtml")
_MARKDOWN = ("md", "markdown", "mdx")
_OFTEN_WRONG = ("", "txt", "text", "pdf", "rst", "rst.txt", "man", *_PAGES, *_MARKDOWN)
"""Downloads and exports get these endings whatever they hold, so the content has the last word."""
_SERVER_SCRIPTS = (".php", ".pl")
"""In an address, they say nothing of what comes back."""
_HOLDS_OTHERS = ("eml", "mbox", "zip", "tar", "tar.gz", "tgz")
"""A date in their text is that of something they forward or hold."""
_SIGNATURES = {b"PK\x03\x04": "docx", b"\xd0\xcf\x11\xe0": "docx", b"{\\rtf": "rtf", b"\x1f\x8b\x08": "gz"}
"""The reader of DOCX tells the office formats apart."""

_PROLOGUE = r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+"
_WHOLE_PAGE = r"<(?:!doctype\s+html|html|head|body)[\s>]"
_TAG = r"<(?:p|div|h[1-6]|br|a|table|ul|ol|dl|pre|span|b|title|meta|script|style|article|main|section|html|body)[\s>/]"
_MARKDOWN_SIGNS = r"\A---\r?\n\w+:|^#{1,6} \S.*\n\r?\n|^```|\]\(https?://"
_UNNAMED = {
    "mbox": r"from \S+ .*\n[\w-]+:",
    "eml": r"(?:return-path|received|delivered-to|mime-version|message-id): ",
    "sh": r"#! ?/",
}
"""How a file with no ending starts."""
_ROFF = r"(?m)^\.(?:th|dt|so) +\S|\A['.]\\\""


def parse(data: bytes, *, content_type: str = "", name: str = "", web: bool = False) -> Document:
    """Raises `Unreadable`."""
    parsed = read(RawFile(data, name, content_type, web))
    blocks = parsed.blocks
    if sum(len(block.text) for block in blocks) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    passages = cut(blocks)
    notes = [shorten(note, 500) for note in parsed.notes]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES - 1 :] = [f"{len(notes) - MAX_NOTES + 1:,} more of its parts were not read"]
    if all(passage.hidden for passage in passages):
        raise Unreadable("; ".join(notes[:3]) or NO_TEXT)
    title = parsed.title or next((block.text for block in blocks[:5] if block.kind == "heading"), "")
    # Metadata moves whenever a file is saved, so what the text says of itself comes first.
    written = None if endings.of_name(name) in _HOLDS_OTHERS else written_date(blocks)
    date = written or parsed.date or named_date(name)
    return Document(shorten(title, MAX_TITLE), passages, str(date)[:10] if date else None, tuple(notes))


def read(file: RawFile) -> Parsed:
    """Also for a format that holds other files, as mail and archives do. Raises `Unreadable`."""
    if not file.data.strip():
        raise Unreadable("it is empty")
    if file.data.startswith(b"version https://git-lfs."):
        raise Unreadable("it is a Git LFS pointer; `git lfs pull` fetches the file itself")
    ending = _format_of(file)
    try:
        plugin: FormatPlugin = registry.load("format", ending)
    except BadInput as error:
        raise Unreadable(f"t{str(error)[1:]}".rstrip("."), may_pass=True) from error
    try:
        parsed = plugin(file)
        return replace(parsed, blocks=list(parsed.blocks))
    except (Unreadable, RecursionError, MemoryError):
        raise
    except Exception as error:  # its message may quote the file, which no screen has seen
        raise Unreadable(f"the format '{ending}' could not parse it ({type(error).__name__})") from error


def _format_of(file: RawFile) -> str:
    data, served = file.data, endings.of_content_type(file.content_type)
    if data.startswith(b"%PDF-"):
        return "pdf"
    named = "" if file.web and file.name.endswith(_SERVER_SCRIPTS) else endings.of_name(file.name)
    # A wiki's page on Node.js is no script, and a server takes the HTML in a Markdown file for a page.
    ending = served if served in (*_PAGES, *_MARKDOWN) and named not in _MARKDOWN else named or served
    if ending == "xml" and re.match(_PROLOGUE + _WHOLE_PAGE, _start(data), re.DOTALL):
        return "xhtml"
    if ending not in _OFTEN_WRONG:
        return ending
    # Readers of PDF allow stray bytes before its header; a text that mentions the header has no objects after it.
    if b"%PDF-" in data[:1024] and b"endobj" in data and b"%%EOF" in data[-1024:]:
        return "pdf"
    for signature, signed in _SIGNATURES.items():
        if data.startswith(signature):
            return named if named not in _OFTEN_WRONG else signed
    return _text_format(file, ending)


def _start(data: bytes) -> str:
    """Markup is ASCII, so it shows in any encoding that has no NULs."""
    head = data[:16384]
    return (decode(head) if b"\0" in head else head.decode("utf-8-sig", "replace")).lower()


def _text_format(file: RawFile, ending: str) -> str:
    start = _start(file.data)
    if re.match(_PROLOGUE + _WHOLE_PAGE, start, re.DOTALL):
        return "html"
    if ending in _MARKDOWN:
        return ending
    if re.search(_TAG, start) if ending in _PAGES else re.match(_PROLOGUE + _TAG, start, re.DOTALL):
        return "html"
    if ending.startswith("rst"):
        return ending
    if ending in ("", "man") and re.search(_ROFF, start):
        return "man"
    if not ending and (told := [name for name, opening in _UNNAMED.items() if re.match(opening, start)]):
        return told[0]
    return "md" if (file.web or not ending) and re.search(_MARKDOWN_SIGNS, start, re.MULTILINE) else "txt"
