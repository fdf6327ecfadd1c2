"""A stand-in for an Agentized site on a loopback server."""

import hashlib
import re
from urllib.parse import quote, unquote

from tests.support.server import Reply

TOKEN = "Bearer site-Kd93hQ7wXn2Lp5Vb8RtY"
DISCOVERY, INDEX, SEARCH, RESOURCES = "/agents", "/agents/index", "/agents/search", "/agents/resources/*"
HEADER_ENV = {"Authorization": "SITE_TOKEN"}


class Site:
    """`pages` maps a resource id to its Markdown, whose first line is its title. A search ranks by shared words.

    A `protected` site wants `TOKEN`: set `site.env`, and name `site.source` in the question file.
    `manifest` and `pages` may be changed at any time.
    """

    def __init__(self, server, pages=None, *, name="Acme Docs", version="0.2", protected=False):
        self.server, self.url, self.protected = server, server.url, protected
        self.pages = dict(pages or {"docs:api-keys": "# API keys\n\nAn API key is rotated every 90 days."})
        self.manifest = {
            "version": version,
            "site": {"name": name, "origin": server.url, "description": f"The pages of {name}"},
            "index": INDEX,
            "search": f"{server.url}{SEARCH}",
            "resources": RESOURCES.replace("*", "{id}"),
        }
        if version != "0.1":
            self.manifest["access"] = {"mode": "protected" if protected else "public"}
        self.source = {"agentize": server.url} | ({"header_env": HEADER_ENV} if protected else {})
        self.env = {"SITE_TOKEN": TOKEN}
        routes = {
            DISCOVERY: lambda request: self.manifest,
            INDEX: lambda request: {"collections": [{"id": "docs", "count": len(self.pages)}], "resources": []},
            SEARCH: self.search,
            RESOURCES: self.resource,
        }
        server.routes.update({path: self.guarded(route) for path, route in routes.items()})

    def install(self, monkeypatch):
        monkeypatch.setenv("SITE_TOKEN", TOKEN)
        return self

    def seen(self, path):
        return self.server.seen(path)

    def canonical(self, resource_id):
        return f"{self.url}/pages/{quote(resource_id, safe='')}"

    def guarded(self, route):
        def answer(request):
            if self.protected and request.headers.get("Authorization") != TOKEN:
                return Reply({"error": f"not accepted: {request.headers.get('Authorization')}"}, 401)
            return route(request)

        return answer

    def search(self, request):
        asked = _words(request.json["query"])
        shared = {name: len(asked & _words(text)) for name, text in self.pages.items()}
        best = sorted((name for name in shared if shared[name]), key=lambda name: -shared[name])
        return {"results": [self.result(name, shared[name], asked) for name in best[: request.json["limit"]]]}

    def result(self, name, score=1, asked=frozenset()):
        title, *paragraphs = self.pages[name].split("\n\n")
        matched = sorted(paragraphs, key=lambda text: -len(asked & _words(text)))[:1]
        return {
            "resourceId": name,
            "url": self.canonical(name),
            "title": title.lstrip("# "),
            "description": f"About {title.lstrip('# ')}",
            "score": score,
            "passages": [{"text": text} for text in matched],
        }

    def resource(self, request):
        name = unquote(request.path.removeprefix(RESOURCES[:-1]))
        if name not in self.pages:
            return Reply({"error": "no such resource"}, 404)
        if "application/json" in request.headers.get("Accept", ""):
            return {"id": name, "url": self.canonical(name), "tags": ["stand-in"], "content": self.pages[name]}
        body = self.pages[name].encode()
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if request.headers.get("If-None-Match") == tag:
            return Reply(status=304, headers={"ETag": tag})
        return Reply(body, headers={"Content-Type": "text/markdown; charset=utf-8", "ETag": tag})


def _words(text):
    return set(re.findall(r"\w{4,}", text.lower()))
