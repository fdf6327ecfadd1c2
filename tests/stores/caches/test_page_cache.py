import pytest

from orchestrator.model.document import Document, Passage
from orchestrator.ports.pages import CachedPage
from orchestrator.ports.source import Page
from stores.caches import page_cache
from stores.caches.page_cache import PageCache

pytestmark = pytest.mark.anyio
URL = "https://a.example/page"


def cached(text="Windräder 北京", url=URL):
    return CachedPage(
        Page(
            Document(
                "Title", (Passage(text, "page 3", False, "a", "i"), Passage("x", hidden=True)), "2024-05-01", ("torn",)
            ),
            url,
            "00",
        ),
        '"v1"',
    )


@pytest.fixture
def reopen(tmp_path):
    caches = []
    yield lambda: caches.append(PageCache(tmp_path / "pages.db")) or caches[-1]
    for cache in caches:
        cache.close()


async def test_a_page_outlives_the_process_and_is_served_only_with_the_same_credentials(reopen):
    await reopen().put(URL, "mine", cached())
    cache = reopen()
    assert await cache.get(f"{URL}?utm_source=x#top", "mine") == cached()
    assert await cache.get(URL) is None and await cache.get(URL, "theirs") is None


async def test_what_another_release_parsed_is_not_served(reopen, monkeypatch):
    await reopen().put(URL, "", cached())
    monkeypatch.setattr(page_cache, "__version__", "99")
    assert await reopen().get(URL) is None


async def test_forgotten_pages_leave_no_trace_in_any_file_while_it_is_still_open(reopen, tmp_path):
    writer = reopen()
    for n in range(150):
        name = "zebra" if n % 2 else "kept"
        await writer.put(f"{URL}/{n}/{name}", "", cached(f"{name} " * 50 * (n % 30), f"{URL}/found/{n}/{name}"))
    cache = reopen()
    await cache.get(f"{URL}/1/zebra")
    assert cache.forget(f"{URL}{'/found' * (n % 4 == 1)}/{n}/zebra" for n in range(1, 150, 2)) == 75
    assert not [file.name for file in tmp_path.glob("pages.db*") if b"zebra" in file.read_bytes()]
    assert await cache.get(f"{URL}/1/zebra") is None and await cache.get(f"{URL}/2/kept")


async def test_forgetting_makes_no_file(reopen, tmp_path):
    assert reopen().forget([URL]) == 0
    assert not (tmp_path / "pages.db").exists()


async def test_a_corrupt_file_stops_no_reading(reopen, tmp_path):
    (tmp_path / "pages.db").write_bytes(b"not a database" * 100)
    cache = reopen()
    assert await cache.get(URL) is None
    await cache.put(URL, "", cached())
    assert await cache.get(URL) == cached()


async def test_the_oldest_pages_make_room_in_memory_and_on_disk(reopen, monkeypatch):
    monkeypatch.setattr(page_cache, "FILE_BYTES", 300_000)
    monkeypatch.setattr(page_cache, "MEMORY_CHARACTERS", 50_000)
    cache = reopen()
    for n in range(60):
        await cache.put(f"{URL}/{n}", "", cached("x" * 10_000))
    assert await cache.get(f"{URL}/0") is None and await reopen().get(f"{URL}/59")
