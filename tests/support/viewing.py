"""The viewer on loopback, and folders and batches to look at in it."""

import html
import re
import threading

import httpx
import uvicorn

from research.viewer.access import entrance
from research.viewer.site import site
from tests.support.audited import ask
from tests.support.batches import Desk

TOKEN = "the-token-of-this-test"


def _enter(request):
    if not request.url.path.startswith("/in/"):
        request.url = request.url.copy_with(raw_path=entrance(TOKEN).encode() + request.url.raw_path[1:])


class Viewer:
    """`http` adds each route to the printed address, and `stranger` does not."""

    def __init__(self, db, config=None):
        serving = uvicorn.Config(site(db, token=TOKEN, config=config), port=0, log_config=None, ws="none")
        self._server, listener = uvicorn.Server(serving), serving.bind_socket()
        listener.listen()
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        options = {"base_url": self.url, "trust_env": False, "verify": False, "timeout": 60}
        self.http, self.stranger = httpx.Client(**options, event_hooks={"request": [_enter]}), httpx.Client(**options)

    def at(self, path="/"):
        return self.url + entrance(TOKEN) + path.removeprefix("/")

    def read(self, path):
        """The page's words."""
        return " ".join(html.unescape(re.sub("<[^>]*>", "", self.http.get(path, follow_redirects=True).text)).split())

    def post(self, path, **form):
        return self.http.post(path, data={"token": TOKEN} | form)

    def review(self, run_id, verdict, **form):
        return self.post(f"/runs/{run_id}/reviews", **{"verdict": verdict, "reviewer": "Ada"} | form)

    def close(self):
        self.http.close()
        self.stranger.close()
        self._server.should_exit = True
        self._thread.join()


def folder(root, files):
    """Settings that search these files."""
    (docs := root / "docs").mkdir(exist_ok=True)
    for name, content in files.items():
        (docs / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return {"sources": [{"docs": str(docs)}], "judge": "lexical", "embedder": "none"}


def asked(root, files, question):
    return ask(folder(root, files), question=question)


def lights(root, db):
    """A batch of three rows that has not run: two are answered by its folder, and one is not."""
    facts = {"Skerry": 1874, "Fastnet": 1854}
    files = {f"{name}.md": f"# {name}\n\nThe {name} light was first lit in {year}." for name, year in facts.items()}
    desk = Desk(root, db, **folder(root, files))
    questions = {"L-9": "When was the Skerry light first lit?", "L-2": "Who won the chess final?"}
    questions["L-5"] = "When was the Fastnet light first lit?"
    desk.rows(*({"id": name, "question": question} for name, question in questions.items()))
    desk.out = root / "answers.csv"
    return desk


def batch_of(desk):
    return desk.sql("select batch_id from batches")[0][0]
