import pytest

from tests.support.batches import Desk, Vendors


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("adapters.http.client.FIRST_WAIT", 0.001)


@pytest.fixture
def vendors(server):
    return Vendors(server)


@pytest.fixture
def desk(tmp_path, db, vendors):
    return Desk(tmp_path, db, sources=[vendors.source])
