"""Only whoever has the printed address can change anything or open a file, and only from the viewer's own pages."""

import pytest

from tests.support.audited import sql
from tests.support.viewing import TOKEN

FORM = {"verdict": "accepted", "reviewer": "Ada"}


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        ("é" + TOKEN, {}),
        (TOKEN, {"Origin": "http://127.0.0.1:1"}),
        (TOKEN, {"Origin": "null", "Sec-Fetch-Site": "same-site"}),
        (TOKEN, {"Host": "example.com"}),
    ],
)
def test_a_form_without_the_token_or_from_elsewhere_changes_nothing(recorded, site, db, token, headers):
    reply = site.http.post(f"/runs/{recorded.id}/reviews", data=FORM | {"token": token}, headers=headers)
    assert reply.status_code == 403 and not sql(db, "select * from reviews")


def test_runs_can_be_read_without_the_token_and_never_tell_it(recorded, site):
    for path in ("/", "/batches", f"/runs/{recorded.id}", f"/token/old/runs/{recorded.id}"):
        reply = site.stranger.get(path)
        assert reply.status_code == 200 and TOKEN not in reply.text and not reply.cookies
    for path in ("/review", f"/runs/{recorded.id}/review", f"/runs/{recorded.id}/original/1", "/batches/b/download"):
        assert site.stranger.get(path).status_code == 403
    assert TOKEN not in site.http.get(f"/runs/{recorded.id}/download").text


def test_a_fault_of_our_own_gets_a_page_that_tells_nothing_of_it(site, monkeypatch):
    monkeypatch.setattr("research.viewer.site.list_runs", None)
    reply = site.stranger.get("/")
    assert reply.status_code == 500 and "a fault of the viewer" in reply.text and "NoneType" not in reply.text
    assert "default-src 'none'" in reply.headers["content-security-policy"]


def test_a_route_can_be_added_to_the_printed_address(recorded, site):
    reply = site.stranger.get(site.at(f"/runs/{recorded.id}"))
    assert "Review this answer" in reply.text and "HttpOnly" in reply.headers["set-cookie"]


def test_a_slash_at_the_end_does_not_lose_the_token(recorded, site):
    reply = site.stranger.get(site.at(f"/runs/{recorded.id}/review/"), follow_redirects=True)
    assert reply.status_code == 200 and "Accept" in reply.text


def test_the_browser_gives_the_token_to_no_other_port_and_a_copied_address_lacks_it(recorded, site, browser, server):
    browser.open(site.at(f"/runs/{recorded.id}/review"))
    address = browser.value("location.href")
    server.routes["/"] = "Another program of this machine."
    browser.open(server.url)
    assert TOKEN not in str(server.seen("/")[0].headers) + address and site.stranger.get(address).status_code == 403
    browser.open(address)
    browser.leave_by("a")
    assert "accepted" in browser.text(".about") and "Review" in browser.text("nav")


def test_a_get_changes_nothing_and_a_huge_form_is_refused(recorded, site):
    assert site.http.get(f"/runs/{recorded.id}/reviews", params=FORM | {"token": TOKEN}).status_code == 405
    assert site.review(recorded.id, "accepted", note="x" * 600_000).status_code == 413
