"""A stand-in for an OpenAI-compatible chat server, with queued replies.

    model = StandInModel(serve())
    model.queue(error(429, "slow down"), answer(claim("It is blue.", "P0", "The sky is blue"), short="blue"))
    question_file(folder, question="…", model=model.spec)

With nothing queued it is an honest model: it quotes the first sentence of the best passage, and proposes two queries.
"""

import json
import re

from tests.support.server import Reply

PATH = "/v1/chat/completions"


class StandInModel:
    def __init__(self, server):
        self.server = server
        self.url = f"{server.url}/v1"
        self.spec = {"name": "stand-in", "base_url": self.url}
        self.waiting = []
        self.otherwise = honest  # what answers once the queue is empty
        server.routes[PATH] = self._route

    def queue(self, *replies):
        """Each is a `Reply` (sent as it is), a str (the content), a dict (the content, as JSON), or a function
        from the request's body to one of those."""
        self.waiting += replies

    @property
    def requests(self):
        return [request.json for request in self.server.seen(PATH)]

    @property
    def tasks(self):
        return [task_of(body) for body in self.requests]

    def _route(self, request):
        reply = self.waiting.pop(0) if self.waiting else self.otherwise
        reply = reply(request.json) if callable(reply) else reply
        if isinstance(reply, Reply):
            return reply
        content = reply if isinstance(reply, str) else json.dumps(reply)
        sent, written = sum(len(message["content"]) for message in request.json["messages"]) // 4, len(content) // 4
        return completion(content, usage={"prompt_tokens": sent, "completion_tokens": written})


def task_of(body):
    return json.loads(body["messages"][-1]["content"])


def honest(body):
    task = task_of(body)
    if "tried" in task:
        return {"queries": [f"{task['question']} overview", f"{task['question']} details"]}
    sentence = re.split(r"(?<=[.!?])\s", task["passages"]["P0"])[0]
    return answer(claim(sentence, "P0", sentence))


def quoting(quote, *, text=None, short=None):
    """A reply that cites whichever passage holds the quote."""

    def reply(body):
        name = next(name for name, passage in task_of(body)["passages"].items() if quote in passage)
        return answer(claim(text or quote, name, quote), short=short)

    return reply


def claim(text, passage, quote, kind="stated"):
    return {"text": text, "kind": kind, "citations": [{"passage": passage, "quote": quote}]}


def answer(*claims, short=None, gaps=()):
    return {"short_answer": short, "claims": list(claims), "gaps": list(gaps)}


def completion(content, *, finish="stop", usage=None, **message):
    content = json.dumps(content) if isinstance(content, dict) else content
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "c-1", "object": "chat.completion", "model": "stand-in-1", "choices": [choice]}
    return Reply(body | ({"usage": usage} if usage else {}))


def events(*pieces, finish="stop", usage=None, field="content"):
    """The events of a streamed reply. With no `finish` it breaks off."""
    chunks = [{"model": "stand-in-1", "choices": [{"index": 0, "delta": {field: piece}}]} for piece in pieces]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}] if finish else []
    chunks += [{"choices": [], "usage": usage}] if usage else []
    return [f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks] + [b"data: [DONE]\n\n"] * bool(finish)


def streamed(chunks):
    return Reply(iter(chunks), headers={"content-type": "text/event-stream"})


def pointing(text, passage="P0", kind="stated"):
    return {"text": text, "kind": kind, "citations": [{"passage": passage}]}


def as_ollama(model, monkeypatch, *names, **entries):
    """Make it the Ollama of `OLLAMA_HOST`, with these models. `entries` gives more fields for some."""
    monkeypatch.setenv("OLLAMA_HOST", model.server.host)
    listed = [{"name": f"{name}:latest", **entries.get(name, {})} for name in (*names, *entries)]
    model.server.routes["/api/tags"] = {"models": listed}


def error(status, message, *, headers=None, **fields):
    return Reply(
        {"error": {"message": message, "type": None, "code": None, "param": None} | fields}, status, headers or {}
    )
