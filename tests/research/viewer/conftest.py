import threading

import pytest
import uvicorn

from research.viewer.site import site
from tests.support.audited import _recorded, cli, recorded  # noqa: F401


@pytest.fixture
def viewer(db):
    """The address of the site."""
    config = uvicorn.Config(site(db), port=0, log_config=None, ws="none", lifespan="off")
    server, listener = uvicorn.Server(config), config.bind_socket()
    listener.listen()
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = server.force_exit = True
    thread.join()
