"""Every name here stands, by the test's own resolver, for a server that the test has started."""

import asyncio
import socket

import pytest

from adapters.http.client import NoReply, Refused, Service
from tests.support.calls import LoneCall
from tests.support.tls import Authority, tunnel

pytestmark = pytest.mark.anyio


async def get(web, url, *, trusted=True, **settings):
    return await web.http.fetch(LoneCall(**settings), Service("page", trusted=trusted), "GET", url)


async def test_connections_are_used_again(web, server):
    for _ in range(3):
        await asyncio.gather(*(get(web, server.url) for _ in range(8)))
    assert len(server.requests) == 24 and len({request.port for request in server.requests}) <= 8


async def test_a_name_that_stands_for_a_private_address_is_refused(web, server):
    web.names["news.example"] = ["127.0.0.1"]
    with pytest.raises(Refused, match="private address"):
        await get(web, f"http://news.example:{server.server_port}/", trusted=False)
    assert server.requests == []


async def test_the_address_that_was_checked_is_the_one_connected_to(web, server):
    web.names["wiki.example"] = ["127.0.0.1"]
    await get(web, f"http://wiki.example:{server.server_port}/", trusted=False, allow_hosts=["wiki.example"])
    assert server.requests[0].headers["host"] == f"wiki.example:{server.server_port}"


async def test_a_connection_opened_for_a_named_host_is_no_way_in_for_a_stranger(web, server):
    web.names["wiki.example"] = ["127.0.0.1"]
    url = f"http://wiki.example:{server.server_port}/"
    await get(web, url)
    with pytest.raises(Refused):
        await get(web, url, trusted=False)
    assert len(server.requests) == 1


async def test_a_name_that_does_not_exist_is_not_worth_another_try(web):
    with pytest.raises(NoReply, match="could not be looked up") as error:
        await get(web, "http://nowhere.example/")
    assert not error.value.may_pass


async def test_requests_go_through_the_proxy_with_its_password(web, server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@{server.host}")
    await get(web, "http://only-the-proxy-knows.example/a", trusted=False)
    assert server.requests[0].target == "http://only-the-proxy-knows.example/a"
    assert server.requests[0].headers["proxy-authorization"] == "Basic bWU6aHVudGVyMg=="


async def test_https_asks_the_proxy_for_a_tunnel(web, server, monkeypatch):
    monkeypatch.setenv("https_proxy", server.host)
    with pytest.raises(NoReply, match="the proxy answered 404"):
        await get(web, "https://news.example/a", trusted=False)
    assert [(request.method, request.target) for request in server.requests] == [("CONNECT", "news.example:443")]


@pytest.mark.parametrize("host", ["inside.example", "intranet", "printer.local", "127.0.0.1"])
async def test_behind_a_proxy_the_target_is_checked(web, server, monkeypatch, host):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    web.names["inside.example"] = ["127.0.0.1"]
    with pytest.raises(Refused):
        await get(web, f"http://{host}:{server.server_port}/", trusted=False)
    assert server.requests == []


async def test_no_proxy_is_obeyed(web, server, serve, monkeypatch):
    proxy = serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "other.example, .corp.example")
    web.names["wiki.corp.example"] = ["127.0.0.1"]
    await get(web, f"http://wiki.corp.example:{server.server_port}/")
    assert (len(server.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(("host", "private"), [("localhost", False), ("gpu.example", True)])
async def test_an_outside_proxy_gets_neither_loopback_nor_private_runs(web, server, monkeypatch, host, private):
    # Spelled so that it is not taken for loopback. Were it used, the server would see a whole address as the target.
    monkeypatch.setenv("HTTP_PROXY", f"http://127.1:{server.server_port}")
    web.names["gpu.example"] = ["127.0.0.1"]
    await get(web, f"http://{host}:{server.server_port}/", private=private, allow_hosts=["gpu.example"])
    assert [request.target for request in server.requests] == ["/"]


async def test_a_private_run_does_not_hand_loopback_to_a_local_proxy(web, server, serve, monkeypatch):
    proxy = serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    await get(web, server.url, private=True)
    assert (len(server.requests), proxy.requests) == (1, [])


async def test_a_proxy_that_is_down_is_named_without_its_password(web, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(NoReply, match=r"through the proxy at 127\.0\.0\.1:\d+$"):
            await get(web, "https://news.example/")


@pytest.fixture
def authority(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str((made := Authority(tmp_path)).file))
    return made


async def test_a_private_authority_is_trusted_for_the_names_that_it_signed(web, server, authority):
    authority.secure(server, "wiki.example")
    web.names |= {"wiki.example": ["127.0.0.1"], "other.example": ["127.0.0.1"]}
    assert (await get(web, f"https://wiki.example:{server.server_port}/")).status == 404
    with pytest.raises(NoReply, match="certificate is not trusted"):
        await get(web, f"https://other.example:{server.server_port}/")


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_one_tunnel_carries_every_request_and_hides_the_proxys_password(
    web, server, serve, authority, monkeypatch, scheme
):
    proxy = tunnel(serve(), authority.secure(server, "news.example"))
    if scheme == "https":
        authority.secure(proxy, "localhost")
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:hunter2@localhost:{proxy.server_port}")
    for _ in range(2):
        await get(web, "https://news.example/a", trusted=False)
    assert proxy.tunnels == [("news.example:443", "Basic bWU6aHVudGVyMg==")]
    assert [(seen.target, seen.headers["proxy-authorization"]) for seen in server.requests] == [("/a", None)] * 2


@pytest.mark.skipif("sys.platform != 'linux'", reason="other systems word the reason in their own way")
async def test_an_unknown_authority_is_refused_through_a_tunnel_too(web, server, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", tunnel(serve(), Authority(tmp_path).secure(server, "news.example")).url)
    with pytest.raises(NoReply, match=r"certificate is not trusted.*SSL_CERT_FILE") as error:
        await get(web, "https://news.example/")
    assert (error.value.may_pass, server.requests) == (False, [])


async def test_a_missing_file_of_certificates_is_named(web, server, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with pytest.raises(NoReply, match=r"SSL_CERT_FILE names .*missing\.pem"):
        await get(web, f"https://{server.host}/")


async def test_https_to_a_plain_server_says_so_at_once(web, server):
    server.get_request = lambda: ((made := server.socket.accept()), made[0].sendall(b"HTTP/1.1 400 Bad\r\n\r\n"))[0]
    with pytest.raises(NoReply, match="http://") as error:
        await get(web, f"https://{server.host}/")
    assert not error.value.may_pass
