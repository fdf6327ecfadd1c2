"""The HTTP layer, the page reader and the web sources, put together as in a run but with no waiting between tries."""

import socket

import pytest

from adapters.formats.parse import parse
from adapters.http.client import Http
from adapters.reading.reader import PageReader
from orchestrator.model.values import Query, Result
from orchestrator.ports.source import Reading
from research.config.sources import source_spec
from stores.caches.page_cache import PageCache
from tests.support.calls import LoneCall

FACT = "The lighthouse at Skerry Point was first lit in 1874, and its lamp can be seen from nineteen miles away."


def page(text=FACT, title="Skerry Point"):
    return f"<!doctype html><html><head><title>{title}</title></head><body><p>{text}</p></body></html>"


def text_of(opened):
    return " ".join(passage.text for passage in opened.document.passages)


class ParsersHere:
    """The real parser in this process, which saves each test the start of a worker."""

    parsed = warmed = 0

    def warm(self):
        self.warmed += 1

    async def parse(self, data, **how):
        self.parsed += 1
        return parse(data, **how)


class Web:
    def __init__(self, folder):
        self.waits = []
        self.names = {"localhost": ["127.0.0.1"]}  # no test asks a real resolver
        self.http = Http(sleep=self._sleep, resolve=self._resolve)
        self.file = folder / "pages.db"
        self.cache, self.parsers = PageCache(self.file), ParsersHere()
        self.pages = self.cache
        self.reader = PageReader(self.http, self.cache, self.parsers)

    async def _sleep(self, seconds):
        self.waits.append(seconds)

    async def _resolve(self, host):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return self.names[host]

    def source(self, kind, written):
        return kind(kind.Options.model_validate(source_spec(written).given), self)

    async def read(self, url, call=None, *, access=None, **how):
        """With no call, that of a run which may open anything on 127.0.0.1."""
        return await self.reader.read(Reading(Result(id=url, url=url), **how), call or local(), access)


def local(**settings):
    return LoneCall(allow_hosts=["127.0.0.1"], **settings)


async def search(source, text="skerry point lighthouse", call=None):
    return await source.search(Query(text=text, origin="question"), call or LoneCall())


@pytest.fixture
async def web(tmp_path):
    made = Web(tmp_path)
    yield made
    await made.http.aclose()
    made.cache.close()
