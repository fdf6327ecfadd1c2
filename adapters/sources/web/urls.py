"""Pages that the user has listed."""

from urllib.parse import unquote

from adapters.http.client import Http
from adapters.reading.reader import PageReader
from adapters.sources.web.page_source import PageSource
from adapters.sources.web.replies import MAX_TITLE
from orchestrator.model.settings import SourceSpec
from orchestrator.model.values import Query, Result
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found
from orchestrator.text.passages import shorten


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
