"""The pages in a real browser."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support.audited import NASTY, ask, events_of, forge
from tests.support.lighthouse import FACT, PAGES, QUESTION, Lighthouse, page

BACKGROUND = "getComputedStyle(document.body).backgroundColor"
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"


def test_the_saved_page_works_alone_with_scripts_off(recorded, cli, browser, tmp_path):
    cli("show", recorded.id, "--html", file := tmp_path / "run.html")
    browser.open(file.as_uri(), scripts=False)
    assert browser.value(BACKGROUND) == "rgb(245, 246, 248)"
    assert browser.value("document.querySelector('mark').checkVisibility()") is False
    browser.press("Tab", "Tab", "Enter")
    assert browser.value("document.querySelector('mark').checkVisibility()") is True
    assert browser.requested == [file.as_uri()] and not browser.complaints


def test_the_keyboard_reaches_a_quote(recorded, viewer, browser):
    browser.open(viewer)
    browser.press("/", *"rock", "Enter")
    browser.wait_for("location.search == '?q=rock' && document.readyState == 'complete'")
    browser.press("j", "Enter")
    browser.wait_for("location.pathname != '/' && document.readyState == 'complete'")
    browser.press("j", "Enter")
    assert browser.value("document.querySelector('details[open] mark').textContent") == FACT
    assert all(url.startswith(viewer) for url in browser.requested) and not browser.complaints


def test_it_follows_the_system_theme_until_told_otherwise(viewer, browser):
    browser.open(viewer, theme="dark")
    assert browser.value(BACKGROUND) == "rgb(15, 17, 22)"
    browser.value("document.getElementById('theme').click()")
    browser.open(viewer, theme="dark")
    assert browser.value(BACKGROUND) == "rgb(245, 246, 248)"


def test_retrieved_text_stays_text_and_fits_a_phone(recorded, viewer, browser, cli, db, tmp_path):
    text = json.dumps(events_of(db, recorded.id)).replace(f"{recorded.world.web.url}/ada", "javascript:alert(4)")
    forge(db, json.loads(text.replace("Ada Brook", json.dumps(NASTY)[1:-1]).replace(QUESTION, "<i>" + "w" * 150)))
    cli("show", recorded.id, "--flagged", "--html", file := tmp_path / "run.html")
    for url in (viewer, f"{viewer}/runs/{recorded.id}?flagged=1", file.as_uri()):
        browser.open(url, width=320, height=640)
        browser.value(OPEN_ALL)
        assert browser.value("document.querySelectorAll('body script, img, i, a[href^=javascript]').length") == 0
        assert browser.value("document.documentElement.scrollWidth") <= 320 and not browser.complaints
    quote = browser.value("document.querySelector('mark').textContent")
    assert quote == FACT.replace("Ada Brook", NASTY.replace("\x1b[31m", ""))


def test_a_running_run_is_followed_to_its_answer(serve, viewer, browser, monkeypatch):
    world, go_on = Lighthouse(serve), threading.Event()
    world.jev.install(monkeypatch)
    world.web.routes["/ada"] = lambda request: go_on.wait(60) and page(*PAGES["ada"])
    browser.open(viewer)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(ask, world.settings, read_timeout=60)
        try:
            browser.wait_for("document.querySelector('.runs .running') != null")
            browser.open(browser.value("document.querySelector('.runs a').href"))
            browser.wait_for("/read for .*\\/ada/.test(document.body.innerText)")
            browser.value("window.same = true")
        finally:
            go_on.set()
        assert run.result().status == "answered"
    browser.wait_for("window.same && document.querySelector('.short')?.textContent == '1871'")
    assert browser.value("document.getElementById('live').dataset.every") is None and not browser.complaints
