"""A small web whose question takes three rounds: an engine, its pages, Jev and a model, on one server each."""

from tests.support.jev import Jev
from tests.support.model import StandInModel, quoting
from tests.support.server import Reply

QUESTION = "In which year was the keeper of the Gull Rock light born?"
FACT = "Ada Brook was born in 1871"
PAGES = {
    "rock": ("Gull Rock", "The Gull Rock light stands two miles off the coast, and had one keeper in all its years."),
    "keeper": ("Keepers", "The keeper of the Gull Rock light was Ada Brook, who tended it for forty years."),
    "ada": ("Ada Brook", f"{FACT} in Port Ellis, the year of the great storm, and became a light keeper."),
    "tides": ("Tides", "The tides at the Gull Rock light rise four metres, and in some years a little more."),
}
FOUND = {QUESTION: ["rock", "tides", "gone"], "gull rock keeper": ["keeper", "rock"], "ada brook born": ["ada"]}


def page(title, *paragraphs):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    return f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1>{body}</main></body></html>"


class Lighthouse:
    def __init__(self, serve):
        self.web = serve()
        self.web.routes["/search"] = self._search
        self.web.routes["/gone"] = Reply("busy", 503)
        self.web.routes |= {f"/{name}": page(*parts) for name, parts in PAGES.items()}
        self.jev = Jev(serve(), enough=lambda body: 0.9 if FACT in str(body["state"]["passages"]) else 0.1)
        self.model = StandInModel(serve())
        self.model.otherwise = quoting(FACT, short="1871")
        self.servers = [self.web, self.jev.server, self.model.server]
        self.settings = {
            "question": QUESTION,
            "sources": [{"searxng": self.web.url}],
            "candidate_queries": list(FOUND)[1:],
            "judge": "jev",
            "model": self.model.spec,
        }

    def _search(self, request):
        names = FOUND.get(request.query["q"], [])
        hits = [(name, *PAGES.get(name, ("Wrecks", "Wrecks near the Gull Rock light."))) for name in names]
        return {"results": [{"url": f"{self.web.url}/{n}", "title": t, "content": c[:40]} for n, t, c in hits]}

    def take_requests(self):
        """What the servers were sent since the last call, but for what belongs to no one step."""
        stepless = ("/robots.txt", "/api/tags")
        seen = [
            (f"{s.url}{r.target}", r.body.decode()) for s in self.servers for r in s.requests if r.path not in stepless
        ]
        for server in self.servers:
            server.requests.clear()
        return seen
