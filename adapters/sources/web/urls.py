"""Pages that the user has listed."""

from urllib.parse import unquote

from pydantic import Field

from adapters.services import Services
from adapters.sources.web.page_source import PageSource
from adapters.sources.web.replies import MAX_TITLE
from orchestrator.model.settings import HeaderEnv, Urls
from orchestrator.model.values import Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, SourceOptions
from orchestrator.text.passages import shorten


class UrlsSource(PageSource):
    traits = Traits(sends_queries=False, ranked=False)

    class Options(SourceOptions):
        target: Urls = Field(description="URLs")
        header_env: HeaderEnv = {}

    def __init__(self, options: Options, services: Services) -> None:
        super().__init__(options, services, *dict.fromkeys(options.target))

    async def search(self, query: Query, call: Call) -> Found:
        """Every address, whatever the query."""
        self._reader.warm()
        return Found(tuple(Result(id=url, url=url, title=_title(url)) for url in self.addresses))


def _title(url: str) -> str:
    """The host and path. The query is left out, since it may hold a signature."""
    return shorten(unquote(url.partition("://")[2].partition("#")[0].partition("?")[0]).rstrip("/"), MAX_TITLE)
