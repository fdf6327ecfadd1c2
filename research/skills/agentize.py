"""The Agentize skill's own tools: detect a site, search it, get a resource, and list its collections.

Each takes the site as a source of the question file. Its requests are journaled, and its manifest is shared with runs.
Of `settings`, only `limits`, `read_timeout`, `private` and `allow_hosts` count.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from adapters.http.addresses import check_private_mode
from adapters.sources.agentize import AgentizeSource, Detection
from adapters.sources.agentize.options import Filters
from adapters.sources.agentize.site import AgentizedSite, is_address
from adapters.sources.agentize.wire import JSON, MARKDOWN
from orchestrator.errors import BadInput, Unreadable
from orchestrator.masking import holds_credential
from orchestrator.model.settings import MAX_QUESTION, Settings, SourceSpec
from orchestrator.ports.call import Call
from research.config.sources import source_spec

if TYPE_CHECKING:
    from research.wiring import Toolbox

MAX_LIMIT = 100


def site_spec(
    origin: str,
    *,
    header_env: Iterable[str] = (),
    allow_origins: Sequence[str] = (),
    filters: Mapping[str, Sequence[str]] | None = None,
) -> SourceSpec:
    """A site as the command line names it: each of `header_env` is `NAME=VARIABLE`. No message repeats a value."""
    headers = {}
    for pair in header_env:
        name, equals, variable = (part.strip() for part in pair.partition("="))
        if not equals or holds_credential(variable):
            raise BadInput("--header-env takes HEADER=VARIABLE: the name of an environment variable, never its value.")
        headers[name] = variable
    given = {"agentize": origin.strip(), "header_env": headers, "allow_origins": allow_origins, "filters": filters}
    if not origin.strip():
        raise BadInput("The origin is empty.")
    try:
        return source_spec(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        places = {"header_env": "--header-env", "allow_origins": "--allow-origin", "filters": "A filter"}
        place = places.get(str(first["loc"][0]) if first["loc"] else "", "The origin")
        raise BadInput(f"{place} is wrong: {first['msg'].removeprefix('Value error, ')}.") from None
    except ValueError as error:
        raise BadInput(f"The site is wrong: {error}.") from None


async def detect(spec: SourceSpec, tools: "Toolbox", *, settings: Settings | None = None) -> Detection:
    """Ask the site now, whatever is stored. A site that fails is an outcome, not an error."""
    site, call = await _open(spec, tools, settings)
    return await site.discovery.detect(call)


async def search(
    spec: SourceSpec, query: str, tools: "Toolbox", *, limit: int = 5, settings: Settings | None = None
) -> dict[str, Any]:
    """The site's reply to one search with the filters of `spec`, as it came. It has not been screened."""
    if not query.strip() or len(query) > MAX_QUESTION:
        raise BadInput(f"The query must hold from 1 to {MAX_QUESTION:,} characters.")
    if is_address(query):
        raise BadInput("Agentize takes no URL to fetch. Search with words that describe the page.")
    if holds_credential(query):
        raise BadInput("The query seems to hold a credential, so it was not sent.")
    if not 1 <= limit <= MAX_LIMIT:
        raise BadInput(f"The limit must be from 1 to {MAX_LIMIT}.")
    site, call = await _open(spec, tools, settings)
    return (await site.search(query, limit, Filters(**spec.options.get("filters", {})), call)).reply


async def get(spec: SourceSpec, resource_id: str, tools: "Toolbox", *, settings: Settings | None = None) -> str:
    """The resource's Markdown, as it came. It has not been screened."""
    return await _resource(spec, resource_id, MARKDOWN, tools, settings)


async def get_json(spec: SourceSpec, resource_id: str, tools: "Toolbox", *, settings: Settings | None = None) -> Any:
    """The resource with its metadata."""
    return json.loads(await _resource(spec, resource_id, JSON, tools, settings))


async def index(spec: SourceSpec, tools: "Toolbox", *, settings: Settings | None = None) -> Any:
    """The first page of the site's collections and standalone resources, as it came."""
    site, call = await _open(spec, tools, settings)
    return await site.index(call)


async def _resource(spec: SourceSpec, resource_id: str, form: str, tools: "Toolbox", settings: Settings | None) -> str:
    if not resource_id:
        raise BadInput("The resource id is empty.")
    site, call = await _open(spec, tools, settings)
    if not await site.takes_id(resource_id):
        raise BadInput(
            "Agentize takes no URL to fetch. Give a resourceId; one that looks like a URL is taken "
            "once a search of this site has returned it."
        )

    async def attempt() -> str:
        async with site.attempt(call):
            return await site.resource(resource_id, call, accept=form)

    try:
        return await attempt()
    except Unreadable as error:
        if not error.may_pass:
            raise
    return await attempt()  # no machine is here to try again


async def _open(spec: SourceSpec, tools: "Toolbox", settings: Settings | None) -> tuple[AgentizedSite, Call]:
    source = tools.source(spec)
    if not isinstance(source, AgentizeSource):
        raise BadInput(f"The source '{spec.label}' is not an Agentized site.")
    settings = (settings or Settings(question=spec.label)).model_copy(update={"sources": (spec,)})
    for address in source.addresses:
        check_private_mode(address, settings, f"the source '{spec.label}'")
    return source.site, tools.lone_call(settings)
