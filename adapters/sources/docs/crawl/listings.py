"""The pages that a site lists itself, in sitemaps and llms.txt. A listing that cannot be had is done without."""

import asyncio
import zlib
from contextlib import suppress

from lxml import etree

from adapters.http.reply import Reply
from adapters.sources.docs.crawl.fetching import Fetcher
from adapters.sources.docs.crawl.links import markdown_links
from adapters.sources.docs.crawl.site import Site
from orchestrator.errors import Unreadable

MAX_SITEMAPS = 50
MAX_SITEMAP_BYTES = 52_428_800
"""The protocol's own limit, which counts unpacked bytes."""


async def in_sitemaps(site: Site, fetcher: Fetcher) -> list[str]:
    named = (await fetcher.rules()).sitemaps or [f"{site.origin}/sitemap.xml"]
    waiting, seen = [f"{site.url}sitemap.xml", *named], set[str]()
    addresses: list[str] = []
    while waiting and len(seen) < MAX_SITEMAPS:
        if (url := waiting.pop(0)) in seen or not site.owns(url):
            continue
        seen.add(url)
        if reply := await _get(fetcher, url):
            pages, further = await asyncio.to_thread(_entries, reply.body, site)
            addresses += pages
            waiting += further
    return addresses


async def in_llms_txt(site: Site, fetcher: Fetcher) -> list[str]:
    """The file nearest to the prefix wins."""
    path = site.url.removeprefix(site.origin)
    for end in reversed([at + 1 for at, letter in enumerate(path) if letter == "/"]):
        reply = await _get(fetcher, f"{site.origin}{path[:end]}llms.txt")
        if reply and not reply.text.lstrip().startswith("<"):  # many sites answer any address with a page
            addresses = (site.address_of(link, reply.url) for link in markdown_links(reply.text))
            return [address for address in addresses if address and not address.endswith("llms-full.txt")]
    return []


async def _get(fetcher: Fetcher, url: str) -> Reply | None:
    with suppress(Unreadable):
        if (reply := await fetcher.get(url, max_bytes=MAX_SITEMAP_BYTES)).ok:
            return reply
    return None


def _entries(data: bytes, site: Site) -> tuple[list[str], list[str]]:
    """The addresses of its pages, and the URLs of further sitemaps."""
    pages, further = data.decode("utf-8-sig", "replace").split() if data[:4] == b"http" else [], []
    with suppress(zlib.error, etree.LxmlError):
        if data.startswith(b"\x1f\x8b"):
            data = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, MAX_SITEMAP_BYTES)
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, recover=True))
        if root is not None:
            pages, further = (
                [e.text or "" for e in root.iterfind(f"{{*}}{tag}/{{*}}loc")] for tag in ("url", "sitemap")
            )
    return [*filter(None, map(site.address_of, pages))], [url.strip() for url in further[:MAX_SITEMAPS]]
