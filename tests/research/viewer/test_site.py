"""`serve` shows every run, to this machine alone, and reading changes nothing."""

import re
import subprocess

import httpx
import pytest

from tests.support.audited import SECRETS, events_of, forge, sql
from tests.support.command import COMMAND

http = httpx.Client(trust_env=False, verify=False)


def listed(url):
    return re.findall(r'id="run-(\w+)"', http.get(url).text)


def test_the_command_listens_on_loopback_and_makes_no_database(db, cli):
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = httpx.URL(process.stdout.readline().strip())
            assert url.host == "127.0.0.1" and "No runs yet" in http.get(url, timeout=60).text
            taken = cli("serve", "--port", url.port)
            assert taken.code == 1 and "--port" in taken.err
        finally:
            process.terminate()
    assert not db.parent.exists()


def test_runs_are_searched_filtered_and_paged(recorded, viewer, db, monkeypatch):
    monkeypatch.setattr("research.viewer.site.PAGE", 2)
    start = events_of(db, recorded.id)[0]
    for day in "123":
        start["data"]["settings"]["question"] = f"Is {day}0% enough?"
        forge(db, [start | {"run_id": f"x{day}", "at": f"2020-01-0{day}T00:00:00.000Z"}])
    assert listed(viewer) == [recorded.id, "x3"] and listed(f"{viewer}/?page=2") == ["x2", "x1"]
    assert listed(f"{viewer}/?q=GULL+rock") == listed(f"{viewer}/?status=answered") == [recorded.id]
    assert listed(f"{viewer}/?q=20%25&status=interrupted") == ["x2"]
    assert 'href="/?q=enough&amp;page=2"' in http.get(f"{viewer}/?q=enough").text
    assert "No run matches" in http.get(f"{viewer}/?q='+or+1--").text


@pytest.mark.parametrize(
    ("search", "found"),
    [("wal ärger", 1), ("ÄRGER  WAL", 1), ("ПОЧЕМУ", 1), ("a[0]*^?", 1), ("X1", 1), ("wal zebra", 0), ("w*l", 0)],
)
def test_a_search_takes_words_in_any_order_and_case(recorded, viewer, db, search, found):
    start = events_of(db, recorded.id)[0]
    start["data"]["settings"]["question"] = "Почему Ärger with the WAL of a[0]*^?"
    forge(db, [start | {"run_id": "x1"}])
    assert listed(httpx.URL(viewer, params={"q": search})) == ["x1"] * found


@pytest.mark.parametrize("host", ["example.com", "127.0.0.1.example.com", "localhost@example.com", "localhost:x", ""])
def test_a_foreign_host_is_refused(recorded, viewer, host):
    reply = http.get(viewer, headers={"Host": host})
    assert reply.status_code in (400, 403) and "Gull" not in reply.text


def test_it_only_reads(recorded, viewer, db):
    before = db.read_bytes()
    for path in ("/", f"/runs/{recorded.id[:4]}", f"/runs/{recorded.id}/download", "/assets/style.css"):
        reply = http.get(viewer + path, headers={"Host": "localhost:9000"})
        assert reply.status_code == 200 and "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert {http.request(method, viewer + path).status_code for method in ("POST", "PUT", "DELETE")} == {405}
    assert db.read_bytes() == before and not db.with_name("research.db-wal").read_bytes()


def test_flagged_text_waits_for_a_click(recorded, viewer):
    page = http.get(f"{viewer}/runs/{recorded.id}").text
    assert not any(word in page for word in SECRETS) and "?flagged=1" in page
    asked = http.get(f"{viewer}/runs/{recorded.id}?flagged=1").text
    assert all(word in asked for word in SECRETS) and "<script>alert" not in asked
    assert not re.search(r'href="[^"]*(zebra|yak)url', asked)


def test_trouble_gets_a_page_of_its_own(recorded, viewer, db):
    paths = {"/runs/nosuch": 404, "/assets/site.py": 404, "/?page=0": 400, "/?page=1e99": 400, "/?status=x": 400}
    assert {path: http.get(viewer + path).status_code for path in paths} == paths
    sql(db, "update events set data = replace(data, 'born in 1871', 'born in 1917') where type = 'finished'")
    page = http.get(f"{viewer}/runs/{recorded.id}").text
    assert "Record fails verification" in page and "not in the record" in page
    sql(db, "delete from events where seq = 3")
    assert "--verify" in http.get(f"{viewer}/runs/{recorded.id}").text
