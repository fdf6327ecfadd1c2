"""The address rules, checked as strings. Nothing here connects."""

import pytest

from adapters.http.addresses import Refused, check_private_mode, is_public, named_by_sources, permit, same_origin
from orchestrator.errors import BadInput
from tests.support.calls import LoneCall


def settings(**given):
    return LoneCall(**given).settings


PRIVATE = """127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1
255.255.255.255 198.18.0.1 192.0.0.192 [::1] [::] [fe80::1] [fe80::1%25eth0] [fd00::1] [fec0::1] [ff02::1] [ff0e::1]
[::ffff:127.0.0.1] [::ffff:8.8.8.8] [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1]
2130706433 0x7f000001 0x7f.1 0177.0.0.1 127.1 127.0.0.1. 8.8.2056 127.0.0.%31 localhost LOCALHOST. app.localhost"""


@pytest.mark.parametrize("host", PRIVATE.split())
def test_a_strangers_private_address_is_refused_however_it_is_spelled(host):
    with pytest.raises(Refused, match="private address"):
        permit(f"http://{host}/", settings(), trusted=False)


@pytest.mark.parametrize("url", ["file:///etc/hostname", "ftp://a.example/", "javascript:1", "//a.example"])
def test_only_http_and_https_are_opened(url):
    with pytest.raises(Refused, match="only http"):
        permit(url, settings(), trusted=True)


@pytest.mark.parametrize("url", ["http://", "http://[::1", "http://a.example:99999/", "http://\u202e.example/"])
def test_a_malformed_address_is_said_to_be(url):
    with pytest.raises(Refused, match="malformed"):
        permit(url, settings(), trusted=False)


def test_an_address_with_a_password_is_refused_without_showing_it():
    with pytest.raises(Refused, match="user name") as refusal:
        permit("http://me:hunter2@a.example/", settings(), trusted=False)
    assert "hunter2" not in str(refusal.value)


def test_a_strangers_name_must_stand_for_a_public_address():
    leave = permit("https://bücher.example/", settings(), trusted=False)
    assert leave.place == ("xn--bcher-kva.example", 443)
    assert [leave.covers(address) for address in ("93.184.216.34", "2606:4700::1", "10.0.0.1")] == [True, True, False]
    assert not is_public("not an address")


@pytest.mark.parametrize(
    ("entry", "url", "allowed"),
    [
        ("10.0.0.5", "http://10.0.0.5:81/", True),
        ("10.0.0.5:81", "http://10.0.0.5:81/", True),
        ("10.0.0.5:81", "http://10.0.0.5:82/", False),
        ("Wiki.Corp:443", "https://wiki.corp/", True),
        ("http://wiki.corp/path", "https://WIKI.corp./", True),
        ("corp", "http://wiki.corp/", False),
        ("fd00::1", "http://[fd00:0::1]:81/", True),
        ("[fd00::1]:81", "http://[fd00::1]:81/", True),
    ],
)
def test_allow_hosts_names_a_host_or_one_of_its_ports(entry, url, allowed):
    try:
        covered = permit(url, settings(allow_hosts=[entry]), trusted=False).covers("10.0.0.5")
    except Refused:
        covered = False
    assert covered == allowed


def test_sources_are_named_by_the_user_but_the_model_is_no_place_for_pages():
    given = settings(
        sources=[{"searxng": "http://10.0.0.1:8888"}, {"urls": ["https://wiki.corp/a"]}, {"docs": "."}],
        model={"name": "m", "base_url": "http://10.0.0.1:11434/v1"},
    )
    assert named_by_sources(given) == {("10.0.0.1", 8888), ("wiki.corp", 443)}


def test_private_mode_allows_only_loopback_and_allow_hosts():
    private = settings(private=True, allow_hosts=["gpu.corp:8000"])
    for url in ("http://localhost:1/", "http://127.0.0.2/", "http://[::1]/", "http://gpu.corp:8000/v1"):
        check_private_mode(url, private, "the model")
    for url in ("https://a.example/", "http://gpu.corp:8001/", "http://localhost.a.example/", "http://10.0.0.1/"):
        with pytest.raises(BadInput, match="the model would talk to"):
            check_private_mode(url, private, "the model")
        with pytest.raises(Refused, match="private: true"):
            permit(url, private, trusted=True)
    assert not permit("http://localhost/", private, trusted=True).covers("93.184.216.34")


def test_an_origin_is_scheme_host_and_port():
    assert same_origin("https://A.example/x", "https://a.example:443/y")
    assert not same_origin("https://a.example/", "http://a.example:443/")
    assert not same_origin("https://a.example/", "https://a.example:444/")
    assert not same_origin("nonsense", "nonsense")
