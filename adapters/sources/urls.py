"""Pages that the user has listed."""

from urllib.parse import unquote

from adapters.http.client import Http
from adapters.reading.reader import PageReader
from adapters.sources.engine_replies import MAX_TITLE
from adapters.sources.engines import PageSource
from orchestrator.passages import shorten
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found
from orchestrator.settings import SourceSpec
from orchestrator.values import Query, Result


class UrlsSource(PageSource):
    def __init__(self, spec: SourceSpec, http: Http, reader: PageReader) -> None:
        super().__init__(spec, http, reader, *dict.fromkeys(spec.urls))

    async def search(self, query: Query, call: Call) -> Found:
        """Every address, whatever the query."""
        self._reader.warm()
        return Found(tuple(Result(id=url, url=url, title=_title(url)) for url in self.addresses))


def _title(url: str) -> str:
    """The host and path. The query is left out, since it may hold a signature."""
    return shorten(unquote(url.partition("://")[2].partition("#")[0].partition("?")[0]).rstrip("/"), MAX_TITLE)
