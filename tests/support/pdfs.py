"""PDFs with text and rules at given places, and scans of them. Lengths are in points from the top left."""

import io

import pypdfium2

from adapters.formats.parse import parse
from tests.support.documents import assembled

_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


def text(x, y, words, size=10, font="plain"):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"


def lines(x, y, *texts, **look):
    return "".join(text(x, y + 13 * number, words, **look) for number, words in enumerate(texts))


def row(y, xs, *cells, **look):
    return "".join(text(x, y, cell, **look) for x, cell in zip(xs, cells, strict=True) if cell)


def rule(left, top, right, bottom):
    return f"0.5 w {left} {792 - top} m {right} {792 - bottom} l S\n"


def drawn(*pages, catalog="", page="", extra=(), info="", letters=""):
    """`extra` objects are numbered from 3. The font "other" draws a, b, c... and says that they are `letters`."""
    objects = [f"<< /Type /Catalog /Pages 2 0 R {catalog} >>", "", *extra]

    def add(content):
        objects.append(content)
        return f"{len(objects)} 0 R"

    def stream(content):
        return add(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")

    pairs = " ".join(f"<{97 + at:02x}> <{letter.encode('utf-16-be').hex()}>" for at, letter in enumerate(letters))
    meaning = stream(f"begincmap {len(letters)} beginbfchar {pairs} endbfchar endcmap")
    fonts = {name: f"/{base} /Encoding /WinAnsiEncoding" for name, base in _FONTS.items()}
    fonts["other"] = f"/Helvetica /ToUnicode {meaning}"
    named = " ".join(f"/{name} {add(f'<< /Type /Font /Subtype /Type1 /BaseFont {f} >>')}" for name, f in fonts.items())
    common = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << {named} >> >> {page}"
    kids = [add(f"<< {common} /Contents {stream(content)} >>") for content in pages]
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>"
    about = add(f"<< {info} >>")
    return assembled(objects, f"/Info {about}")


def photographed(content):
    """The top left of the page, as a Pillow image."""
    return pypdfium2.PdfDocument(drawn(content))[0].render(scale=2).to_pil().crop((0, 0, 800, 320))


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def bound(*files):
    whole = pypdfium2.PdfDocument.new()
    for file in files:
        whole.import_pages(pypdfium2.PdfDocument(file))
    whole.save(buffer := io.BytesIO())
    return buffer.getvalue()


def read(data, name="a.pdf"):
    """Each line with its `where`."""
    return [(passage.where, line) for passage in parse(data, name=name).passages for line in passage.text.split("\n")]


def texts(data, name="a.pdf"):
    return [line for _, line in read(data, name)]
