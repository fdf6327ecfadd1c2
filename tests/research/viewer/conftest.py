import pytest

from tests.support import browser as chromium
from tests.support.audited import _recorded, cli, recorded  # noqa: F401
from tests.support.viewing import Viewer


@pytest.fixture
def start_viewer(db):
    started = []
    yield lambda config=None: started.append(Viewer(db, config)) or started[-1]
    for one in started:
        one.close()


@pytest.fixture
def site(start_viewer):
    return start_viewer()


@pytest.fixture
def viewer(site):
    """The site's address, with no token."""
    return site.url


@pytest.fixture(scope="session")
def _browser(tmp_path_factory):
    if chromium.WHY_NOT:
        pytest.skip(chromium.WHY_NOT)
    started = chromium.Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def browser(_browser):
    yield _browser
    _browser.value("try { localStorage.clear() } catch {}")
    _browser.send("Network.clearBrowserCookies")
    _browser.open("about:blank")
