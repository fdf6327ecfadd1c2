"""Small office files, made on the spot, and what is read from them."""

import io
import zipfile

import openpyxl

from adapters.formats.office import plugin
from orchestrator.ports.format import RawFile

_OPEN_DOCUMENT = " ".join(f'xmlns:{name}="urn:{name}"' for name in "office text table style fo draw svg show".split())


def read(data, name="file"):
    return plugin.read(RawFile(data, name))


def lines(data, name="file", kinds=("text", "row", "item", "label")):
    return [block.text for block in read(data, name).blocks if block.text and block.kind in kinds]


def packed(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def changed(data, name, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    assert old.encode() in parts[name]
    return packed(parts | {name: parts[name].replace(old.encode(), new.encode())})


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(rows, build=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Stock"
    for row in rows:
        book.active.append(row)
    build(book.active)
    return saved(book)


def word_xml(body, **parts):
    parts = {"document": body, **parts}
    return packed({f"word/{name}.xml": f'<w:{name} xmlns:w="w">{xml}</w:{name}>' for name, xml in parts.items()})


def open_document(kind, body, styles="", **parts):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return packed({"content.xml": f"<office:content {_OPEN_DOCUMENT}>{content}</office:content>", **parts})
