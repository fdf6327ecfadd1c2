import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from PIL import Image

from adapters.formats import ocr
from adapters.formats.ocr import images
from adapters.formats.parse import parse
from adapters.formats.pdf import document
from adapters.sources.docs.source import DocsSource
from orchestrator.errors import Unreadable
from orchestrator.model.values import Query
from orchestrator.ports.progress import silent
from stores.caches.document_index import DocumentIndex
from tests.support.calls import LoneCall
from tests.support.pdfs import bound, drawn, photographed, read, row, saved, text, texts

FACT = "The night charge is 185 euros."
COMMAND = re.escape('pip install ".[ocr]"')
needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")


@pytest.fixture(autouse=True)
def small_scans(monkeypatch):
    monkeypatch.setattr(document, "SIDE", 640)


def scan():
    return saved(photographed(text(30, 60, FACT, 14)), "PDF")


def mixed():
    return bound(drawn(text(50, 70, "Charges are in the annex.")), scan())


@needs_ocr
def test_a_scanned_page_among_typed_ones_is_read_and_cited_as_such():
    assert read(mixed()) == [("page 1", "Charges are in the annex."), ("page 2 (OCR)", FACT)]


@needs_ocr
def test_a_table_in_a_crooked_photograph_has_its_headers():
    rows = [("Model", "Load", "Price"), ("Alder", "41", "159"), ("Rowan", "116", "334")]
    page = "".join(row(50 + 22 * at, (30, 170, 300), *cells, size=12) for at, cells in enumerate(rows))
    photo = saved(photographed(page).rotate(3, Image.Resampling.BICUBIC, fillcolor="white"), "JPEG")
    assert read(photo, "shelves.JPG")[-1] == ("image (OCR)", "Model: Rowan | Load: 116 | Price: 334")


@needs_ocr
def test_a_page_that_was_scanned_on_its_side_is_read():
    assert texts(saved(photographed(text(30, 60, FACT, 14)).rotate(90, expand=True), "TIFF"), "a.tif") == [FACT]


def test_without_the_extra_each_scan_is_named_with_the_command(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert re.match(f"page 2 is scanned.*{COMMAND}", parse(mixed()).notes[0])
    with pytest.raises(Unreadable, match=f"pages 1-2 are scanned.*{COMMAND}"):
        parse(bound(scan(), scan()))
    with pytest.raises(Unreadable, match=f"an image.*{COMMAND}"):
        parse(saved(photographed(""), "PNG"), name="a.png")


@needs_ocr
def test_a_damaged_or_oversized_image_is_refused(monkeypatch):
    picture = saved(photographed(text(30, 60, FACT)), "PNG")
    with pytest.raises(Unreadable, match="damaged"):
        parse(picture[:300], name="a.png")
    monkeypatch.setattr(images, "MAX_PIXELS", 1_000)
    with pytest.raises(Unreadable, match="million pixels"):
        parse(picture, name="a.png")


class InThisProcess:
    size = 1

    async def parse(self, data, **hints):
        return parse(data, **hints)


@needs_ocr
@pytest.mark.anyio
async def test_once_the_extra_is_installed_only_the_scans_are_read_again(tmp_path, monkeypatch):
    (folder := tmp_path / "docs").mkdir()
    for name, data in {"mixed.pdf": mixed(), "scan.pdf": scan(), "typed.txt": b"Keys are free."}.items():
        (folder / name).write_bytes(data)
    with closing(DocumentIndex(tmp_path / "index.db")) as index:
        services = SimpleNamespace(document_index=lambda name: index, parsers=InThisProcess(), progress=silent)
        source = DocsSource(DocsSource.Options(target=str(folder)), services)
        with monkeypatch.context() as patch:
            patch.setattr(ocr, "is_installed", lambda: False)
            await source.refresh(LoneCall())
        assert (await source.refresh(LoneCall())).parsed == 2
        found = await source.search(Query(text="night", origin="question"), LoneCall())
        assert sorted(result.id for result in found.results) == ["mixed.pdf", "scan.pdf"]
