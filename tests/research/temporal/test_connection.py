import socket

import pytest

from orchestrator.errors import BadInput, ServiceError
from orchestrator.model.settings import Settings
from research import temporal
from research.temporal.connection import check_address, check_private, connect

pytestmark = pytest.mark.anyio


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(temporal, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=r"\[temporal\]"):
        temporal.require_extra()


@pytest.mark.parametrize("given", ["", "localhost", "http://localhost:7233", "me:secret@localhost:7233"])
def test_an_address_is_a_host_and_a_port(given):
    with pytest.raises(BadInput, match="HOST:PORT"):
        check_address(given)


def test_private_covers_the_temporal_server():
    private = Settings(question="Why?", private=True, allow_hosts=("ours.example",))
    check_private("localhost:7233", private)
    check_private("ours.example:7233", private)
    with pytest.raises(BadInput, match=r"--temporal would talk to theirs\.example"):
        check_private("theirs.example:7233", private)


async def test_a_server_that_cannot_be_reached_is_told_plainly():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match=r"Cannot reach Temporal at 127\.0\.0\.1:\d+: [^{}]+$"):
            await connect(f"127.0.0.1:{held.getsockname()[1]}")


async def test_the_namespace_and_tls_come_from_temporals_own_variables(address, monkeypatch):
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "nowhere")
    with pytest.raises(ServiceError, match="nowhere"):
        await connect(address)
    monkeypatch.setenv("TEMPORAL_API_KEY", "a-key-of-ours")  # which turns TLS on, and this server has none
    with pytest.raises(ServiceError, match="Cannot reach") as raised:
        await connect(address)
    assert "a-key-of-ours" not in str(raised.value)
