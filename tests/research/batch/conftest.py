import pytest

from tests.support.batches import desk, vendors  # noqa: F401


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("adapters.http.client.FIRST_WAIT", 0.001)
