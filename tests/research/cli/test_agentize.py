"""`research agentize` as the skill's users call its helper."""

import json

import pytest
from typer.testing import CliRunner

from orchestrator.errors import BadInput, ServiceError
from research.cli.agentize import app
from tests.support.agentize import DISCOVERY, INDEX, RESOURCES, SEARCH, TOKEN, Site
from tests.support.command import research
from tests.support.server import Reply, in_turn

HEADER = ("--header-env", "Authorization=SITE_TOKEN")
KEYS = "docs:api-keys"


@pytest.fixture
def site(server):
    return Site(server)


def agentize(*args):
    return CliRunner().invoke(app, args, catch_exceptions=False)


def test_detect_prints_one_of_three_outcomes_and_exits_0_only_when_detected(serve, site):
    done = [agentize("detect", url) for url in (site.url, serve().url, Site(serve(), protected=True).url)]
    printed = [json.loads(each.stdout) for each in done]
    assert [each.exit_code for each in done] == [0, 1, 1]
    assert [(each["detected"], each["needs_credentials"]) for each in printed] == [(1, 0), (0, 0), (0, 1)]
    assert all(list(each) == ["detected", "needs_credentials", "reason", "manifest"] for each in printed)
    assert printed[0]["manifest"] == site.manifest


def test_the_header_option_before_the_command_applies_to_discovery_and_the_operation(server):
    site = Site(server, protected=True)
    done = research("agentize", *HEADER, "get", site.url, KEYS, env=site.env)
    assert (done.returncode, done.stdout, done.stderr) == (0, site.pages[KEYS], "")
    assert [request.headers["Authorization"] for request in server.requests] == [TOKEN, TOKEN]


def test_search_is_discovery_and_one_search_in_one_invocation_and_its_filters_repeat(site):
    filters = ("--collection", "docs", "--collection", "blog", "--type", "guide", "--tag", "auth", "--language", "en")
    done = agentize("search", site.url, "How is a key rotated?", "--limit", "3", *filters)
    assert json.loads(done.stdout)["results"][0]["resourceId"] == KEYS
    assert [request.path for request in site.server.requests] == [DISCOVERY, SEARCH]
    assert site.seen(SEARCH)[0].json == {
        "query": "How is a key rotated?",
        "limit": 3,
        "filters": {"collections": ["docs", "blog"], "types": ["guide"], "tags": ["auth"], "languages": ["en"]},
    }


def test_a_validated_manifest_is_reused_by_later_commands(site):
    for args in (("detect", site.url), ("search", site.url, "keys"), ("get", site.url, KEYS), ("index", site.url)):
        assert agentize(*args).exit_code == 0
    assert len(site.seen(DISCOVERY)) == 1


def test_json_is_fetched_only_when_asked_for(site):
    assert agentize("get", site.url, KEYS).stdout == site.pages[KEYS]
    assert json.loads(agentize("get", site.url, KEYS, "--json").stdout)["tags"] == ["stand-in"]
    assert [request.headers["Accept"] for request in site.seen(RESOURCES)] == ["text/markdown", "application/json"]


def test_get_honours_the_etag_and_tries_a_failure_once_more(site):
    site.server.routes[RESOURCES] = in_turn(Reply({}, 503, {"Retry-After": 0}), site.resource)
    assert [agentize("get", site.url, KEYS).stdout for _ in range(2)] == [site.pages[KEYS]] * 2
    assert [bool(request.headers["If-None-Match"]) for request in site.seen(RESOURCES)] == [False, False, True]


def test_an_id_that_looks_like_a_url_is_taken_once_the_sites_search_has_returned_it(serve, site):
    name = f"{site.url}/ids/sso"
    site.pages[name] = "# SSO\n\nEmployees use SAML."
    assert agentize("search", site.url, "SAML").exit_code == 0
    assert agentize("get", site.url, name).stdout == site.pages[name]
    for origin, address in ((site.url, site.canonical(name)), (serve().url, name)):
        with pytest.raises(BadInput, match="takes no URL"):
            agentize("get", origin, address)
    assert len(site.seen(RESOURCES)) == 1


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("latin-1", "iso-8859-1"), ("utf-8", "iso-8859-1"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16")],
)
def test_a_resource_is_read_in_its_own_encoding(site, encoding, declared):
    headers = {"Content-Type": f"text/markdown; charset={declared}"}
    site.server.routes[RESOURCES] = Reply("# Café\r\n".encode(encoding), headers=headers)
    assert agentize("get", site.url, KEYS).stdout_bytes == "# Café\r\n".encode()


def test_the_index_is_printed_as_it_comes_and_is_not_paginated(site):
    site.server.routes[INDEX] = index = {"collections": [{"id": "docs"}], "next": f"{INDEX}?page=2"}
    assert (json.loads(agentize("index", site.url).stdout), len(site.seen(INDEX))) == (index, 1)


def test_another_origin_is_followed_only_with_allow_origin(serve, site):
    mirror = Site(serve())
    site.manifest["search"] = mirror.url + SEARCH
    with pytest.raises(ServiceError, match="--allow-origin"):
        agentize("search", site.url, "keys")
    assert agentize("--allow-origin", mirror.url, "search", site.url, "keys").exit_code == 0
    assert len(mirror.server.requests) == 1


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("search", "SITE", "SITE/pages/keys"), "takes no URL"),
        (("get", "SITE", "SITE/pages/keys"), "takes no URL"),
        (("get", "SITE", ""), "empty"),
        (("search", "SITE", " "), "query"),
        (("search", "SITE", "is ghp_" + "R7kQ2mXv9LpT4nWc8ZbY3hJd6FsG1aEu5NoK valid"), "credential"),
        (("search", "SITE", "keys", "--limit", "0"), "limit"),
        (("detect", "localhost"), "http://"),
        ((*HEADER, "detect", "SITE"), "SITE_TOKEN is not set"),
        (("--header-env", f"Authorization={TOKEN}", "detect", "SITE"), "never its value"),
        (("--header-env", f"Authorization: {TOKEN}", "detect", "SITE"), "never its value"),
    ],
)
def test_a_page_url_and_other_bad_input_is_refused_before_any_request(site, args, said):
    with pytest.raises(BadInput, match=said) as raised:
        agentize(*(arg.replace("SITE", site.url) if arg.startswith("SITE") else arg for arg in args))
    assert TOKEN.split()[1] not in str(raised.value) and not site.server.requests
