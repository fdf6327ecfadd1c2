"""Every name here stands, by the test's own resolver, for a server that the test has started."""

import asyncio
import ssl
from datetime import UTC, datetime, timedelta

import pytest

from adapters.http.client import Http, NoReply, Refused, Service
from tests.support.calls import LoneCall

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


@pytest.fixture
def secure(server, tmp_path):
    """The server speaks TLS as wiki.example. Gives the file of its certificate."""
    x509 = pytest.importorskip("cryptography.x509")
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), timedelta(days=1)
    name = x509.Name.from_rfc4514_string("CN=wiki.example")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("wiki.example")]), False)
    file = tmp_path / "wiki.pem"
    file.write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(form.Encoding.PEM)
        + key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    server.get_request = lambda: (context.wrap_socket((made := server.socket.accept())[0], server_side=True), made[1])
    return file


@pytest.mark.skipif("sys.platform != 'linux'", reason="elsewhere the system's certificates are not a file")
async def test_a_certificate_is_checked_against_the_name_and_the_systems_store(web, server, secure, monkeypatch):
    web.names |= {"wiki.example": ["127.0.0.1"], "other.example": ["127.0.0.1"]}
    with pytest.raises(NoReply, match="certificate is not trusted") as error:
        await get(web, f"https://wiki.example:{server.server_port}/")
    assert not error.value.may_pass
    monkeypatch.setenv("SSL_CERT_FILE", str(secure))
    web.http = Http(resolve=web._resolve)
    assert (await get(web, f"https://wiki.example:{server.server_port}/")).status == 404
    with pytest.raises(NoReply, match="certificate is not trusted"):
        await get(web, f"https://other.example:{server.server_port}/")
