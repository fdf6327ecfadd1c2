import time

from research import run, warming
from tests.support.web import FACT, page


def test_the_sample_reaches_the_last_step():
    *_, draft = warming.steps()
    assert draft.claims


def test_a_slow_search_is_waited_for_by_warming_up_and_the_sample_stays_out_of_the_run(server, db, monkeypatch):
    done = []
    monkeypatch.setattr(warming, "_steps", (done.append(step) for step in warming.steps()))

    def search(request):
        ends = time.monotonic() + 30
        while not done and time.monotonic() < ends:
            time.sleep(0.01)
        return {"results": [{"url": f"{server.url}/p", "content": FACT}]}

    server.routes |= {"/search": search, "/p": page()}
    result = run(FACT, judge="lexical", sources=[{"searxng": server.url}])
    assert done and result.claims[0].text == FACT and b"14 crowns" not in db.read_bytes()
