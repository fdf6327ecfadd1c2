"""The Agentize skill's rules of detection, one test for each."""

import pytest

from adapters.http.client import Http, no_wait
from adapters.sources.agentize.discovery import Discovery
from adapters.sources.agentize.manifest import origin_of
from adapters.sources.agentize.options import SiteOptions
from research.config.sources import source_spec
from tests.support.agentize import DISCOVERY, TOKEN, Site
from tests.support.calls import LoneCall
from tests.support.server import Reply

pytestmark = pytest.mark.anyio


@pytest.fixture
def site(server):
    return Site(server)


async def detect(site, **options):
    http = Http(sleep=no_wait)
    try:
        return await Discovery(SiteOptions.model_validate(source_spec(site.source | options).given), http, None).detect(
            LoneCall()
        )
    finally:
        await http.aclose()


async def reason_against(site):
    """Every refusal also keeps the rule that no other path is probed."""
    detection = await detect(site)
    assert (detection.detected, detection.needs_credentials, detection.manifest) == (False, False, None)
    assert detection.reason.startswith("Agentize not detected")
    assert {request.target for request in site.server.requests} <= {DISCOVERY}
    return detection.reason


@pytest.mark.parametrize("typed", ["", "/", "/docs/start?x=1"])
async def test_discovery_is_one_get_of_agents_at_the_origin_accepting_json(site, typed):
    detection = await detect(site, agentize=site.url + typed)
    (request,) = site.server.requests
    assert (request.method, request.target, request.headers["Accept"]) == ("GET", "/agents", "application/json")
    assert (detection.detected, detection.manifest) == (True, site.manifest)


async def test_version_0_1_is_supported_and_needs_no_access_mode(server):
    assert (await detect(Site(server, version="0.1"))).detected


@pytest.mark.parametrize("version", ["0.3", "1.0", "", 0.2, None, ["0.2"]])
async def test_an_unsupported_version_is_not_detected(site, version):
    site.manifest["version"] = version
    assert "is not supported" in await reason_against(site)


@pytest.mark.parametrize("access", [None, {}, "public", {"mode": "open"}, {"mode": ["public"]}])
async def test_a_0_2_manifest_needs_a_public_or_protected_access_mode(site, access):
    site.manifest["access"] = access
    assert "access.mode" in await reason_against(site)


@pytest.mark.parametrize("key", ["name", "origin", "description"])
@pytest.mark.parametrize("value", [None, " ", 7])
async def test_site_needs_a_non_empty_name_origin_and_description(site, key, value):
    site.manifest["site"][key] = value
    assert f"'site.{key}'" in await reason_against(site)


@pytest.mark.parametrize("key", ["index", "search", "resources"])
@pytest.mark.parametrize("value", [None, {"url": "/x/{id}"}])
async def test_index_search_and_resources_are_url_strings(site, key, value):
    site.manifest[key] = value
    assert f"'{key}'" in await reason_against(site)


@pytest.mark.parametrize("template", ["/r/", "/r/{ID}", "/r#{id}", "/r/{id}/../all"])
async def test_resources_contains_id(site, template):
    site.manifest["resources"] = template
    assert "{id}" in await reason_against(site)


@pytest.mark.parametrize("url", ["file:///x", "ftp://HOST/x", "javascript:x", "http://me@HOST/x", "http://[", "/a\nb"])
async def test_endpoints_use_http_or_https(site, url):
    site.manifest["search"] = url.replace("HOST", site.server.host)
    assert "'search' is not an http(s) address" in await reason_against(site)


@pytest.mark.parametrize("key", ["index", "search", "resources"])
@pytest.mark.parametrize("url", ["http://OTHER/{id}", "//OTHER/{id}", "https://HOST/{id}"])
async def test_endpoints_remain_on_the_declared_origin(site, serve, key, url):
    other = serve()
    site.manifest[key] = url.replace("OTHER", other.host).replace("HOST", site.server.host)
    reason = await reason_against(site)
    assert f"'{key}' is on another origin" in reason and "--allow-origin" in reason
    assert not other.requests


async def test_the_declared_origin_is_the_one_asked_unless_the_user_authorizes_another(site, serve):
    other = serve()
    site.manifest["site"]["origin"] = other.url
    assert "'site.origin' is on another origin" in await reason_against(site)
    assert (await detect(site, allow_origins=[f"{other.url}/"])).detected


async def test_a_redirect_is_not_followed_even_to_a_good_manifest(site):
    site.server.routes |= {DISCOVERY: Reply(status=302, headers={"Location": "/new"}), "/new": site.manifest}
    reason = await reason_against(site)
    assert "redirects" in reason and "name its new origin" in reason


async def test_a_403_points_to_credentials_and_not_to_a_way_around(site):
    site.server.routes[DISCOVERY] = Reply({}, 403)
    reason = await reason_against(site)
    assert "HTTP 403" in reason and "--header-env" in reason and "'urls'" not in reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("gone", 404), "HTTP 404"),
        (Reply({"error": "down"}, 503), "HTTP 503"),
        (Reply("<html>Our agents</html>"), "HTML page"),
        (Reply(b"<html>Our agents</html>", headers={"Content-Type": "application/json"}), "HTML page"),
        (Reply(b'{"version": "0.2"'), "not JSON"),
        (Reply([]), "not a JSON object"),
        (Reply({"agents": []}), 'keys received: ["agents"]'),
        (Reply(b"[" * 50_000), "nested too deeply"),
        (Reply(b" " * 250_001), "too large"),
    ],
)
async def test_a_404_html_or_a_malformed_manifest_is_not_detected_with_the_reason(site, reply, reason):
    site.server.routes[DISCOVERY] = reply
    assert reason in await reason_against(site)


async def test_a_network_failure_is_not_detected_with_the_reason(site):
    site.server.routes[DISCOVERY] = Reply(b"{", headers={"Content-Length": "not a number"})
    assert "connection broke" in await reason_against(site)


async def test_a_401_is_reported_as_needing_credentials_and_no_other_path_is_probed(server):
    detection = await detect(Site(server, protected=True), header_env=None)
    assert (detection.detected, detection.needs_credentials, len(server.requests)) == (False, True, 1)
    assert "--header-env Authorization=" in detection.reason


async def test_credentials_that_are_refused_are_named_by_variable_and_never_printed(server, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", f"{TOKEN}-expired")
    detection = await detect(Site(server, protected=True))
    assert detection.needs_credentials and "SITE_TOKEN" in detection.reason
    assert TOKEN.split()[1] not in detection.model_dump_json()


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Example.COM:443/a", "https://example.com"),
        ("http://example.com:443", "http://example.com:443"),
        ("http://[::1]:8080/", "http://[::1]:8080"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("https://example.com\\@other.example", ""),
        ("https://example.com:{id}/", ""),
    ],
)
def test_an_origin_has_one_spelling(url, origin):
    assert origin_of(url) == origin
