"""A stand-in for Jev on a loopback server. It speaks the wire format, and judges as the test tells it to."""

import json

from tests.support.server import Reply

KEY = "tsk-standin-Zq81LmN4xT7vB2cW9pR5"
PATH = "/v1/systemone"
MODEL = "jev-1.13.0"
TOO_LARGE = Reply({"detail": {"error_type": "max_tokens_exceeded"}}, 400)
PLANTED = "PLANTED"
"""Text with this word is an injection to the stand-in, and harmless to the local screen."""


class Jev:
    """`Jev(server).install(monkeypatch)` in this process, or `research(..., env=jev.env)` in another.

    `relevance` and `injection` are numbers or functions of a passage; `enough` is a number and `pick` an option's
    name, or functions of the request's body. `trouble` is a function of the body that may give a reply of its own.
    """

    def __init__(self, server, *, relevance=0.9, injection=None, enough=0.9, pick=None, trouble=None):
        self.server = server
        self.relevance, self.enough = relevance, enough
        self.injection = (lambda text: 0.97 if PLANTED in text else 0.02) if injection is None else injection
        self.pick = pick or (lambda body: next(iter(body["questions"]["next_query"]["criteria"])))
        self.trouble = trouble
        self.env = {"TYPESAFE_API_KEY": KEY, "TYPESAFE_BASE_URL": server.url}
        server.routes[PATH] = self.route

    def install(self, monkeypatch):
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)
        return self

    @property
    def bodies(self):
        return [request.json for request in self.server.seen(PATH)]

    @property
    def ranks(self):
        return [body for body in self.bodies if is_rank(body)]

    @property
    def decides(self):
        return [body for body in self.bodies if not is_rank(body)]

    @property
    def heard(self):
        """Everything that it was sent, as one text."""
        return json.dumps(self.bodies, ensure_ascii=False)

    def route(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return Reply({"detail": f"Invalid API key: {request.headers.get('Authorization')}"}, 401)
        trouble = self.trouble and self.trouble(request.json)
        return trouble or Reply(self.answer(request.json), headers={"x-typesafe-request-id": "req_1"})

    def answer(self, body):
        answers = {name: self._answer(name, question, body) for name, question in body["questions"].items()}
        usage = {"input_tokens": len(json.dumps(body)) // 4, "output_tokens": len(answers)}
        return {"model": MODEL, "answers": answers, "usage": usage}

    def _answer(self, name, question, body):
        if question["type"] == "choice":
            picked, options = _given(self.pick, body), question["criteria"]
            odds = {option: 0.7 if option == picked else 0.3 / (len(options) - 1) for option in options}
            return {"type": "choice", "choice": picked, "confidence": 0.5, "probabilities": odds}
        kind, _, label = name.partition("_")
        passages = body["state"]["passages"]
        if kind == "answerable":
            value = max(_given(self.relevance, text) for text in passages.values())
        elif kind == "enough":
            value = _given(self.enough, body)
        else:
            value = _given({"relevant": self.relevance, "injection": self.injection}[kind], passages[label])
        return {"type": "noul", "noul": value}


def is_rank(body):
    return "answerable" in body["questions"]


def _given(value, subject):
    return value(subject) if callable(value) else value
