"""What a chat server's reply means. The servers agree on a good reply, and each reports failure in its own way."""

import json
import math
import re
from dataclasses import dataclass, replace
from typing import Any

from adapters.http.client import Reply
from orchestrator.errors import BadReply

CUT_OFF = "the model's reply was cut off at the output cap"
_NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "organization_usage_limit_exceeded",
)
_TOO_LONG = (
    r"(?i)exceed_context_size|context[ _](length|size|window)|prompt is too long|maximum (prompt|model) length"
    r"|tokens'? (is too large|must be (less|at most|<))|max_tokens: \d+ >"
)


@dataclass(frozen=True, slots=True)
class Failure:
    status: int
    """For an error inside a 200, its own code."""
    summary: str
    parameter: str = ""
    no_credit: bool = False
    too_long: bool = False
    moderated: bool = False


@dataclass(frozen=True, slots=True)
class Metered:
    """The server's own count. Any of it may be missing."""

    input: int | None = None
    output: int | None = None
    cached: int = 0
    usd: float | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    content: str = ""
    problem: str = ""
    """Why the content is not to be read."""
    model: str = ""
    metered: Metered = Metered()


def failure_in(reply: Reply) -> Failure | None:
    try:
        body = _mapping(reply.json())
    except BadReply:
        body = {}
    choice = _mapping(body.get("choices"))
    found = body.get("error") or choice.get("error")
    if reply.ok and not found and body.get("object") != "error" and choice.get("finish_reason") != "error":
        return None
    error = _mapping(found) or body
    code, labels = error.get("code"), [str(error.get(key)) for key in ("type", "code")]
    status, summary = reply.status, reply.summary
    if reply.ok:
        # With no code, the model failed while it wrote, and may not the next time.
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 502
        inner = replace(reply, body=json.dumps(found or body.get("message") or "the model failed").encode())
        summary = f"error {status} inside a reply: {inner.message}"
    return Failure(
        status,
        summary,
        parameter=str(error.get("param") or ""),
        no_credit=any(label in _NO_CREDIT or label.endswith("_spend_limit_exceeded") for label in labels),
        too_long=status == 413 or (status != 429 and bool(re.search(_TOO_LONG, " ".join((*labels, summary))))),
        moderated="content_filter" in labels or "reasons" in _mapping(error.get("metadata")),
    )


def completion_in(reply: Reply) -> Completion:
    """Reasoning, which servers put in fields of their own, is never looked at."""
    try:
        body = _mapping(reply.json())
    except BadReply as error:
        return Completion(problem=f"{error}; check the model's base_url")
    choice = _mapping(body.get("choices"))
    message = _mapping(choice.get("message"))
    content = _text(message.get("content"))
    problem = ""
    if not choice:
        problem = "the model server's reply holds no completion"
    elif choice.get("finish_reason") == "length":
        problem = CUT_OFF
    elif choice.get("finish_reason") == "content_filter":
        problem = "the model server's content filter stopped the reply"
    elif message.get("refusal"):
        problem = "the model refused to answer"
    elif not content.strip():
        problem = "the model's reply is empty"
    model = "".join(filter(str.isprintable, _text(body.get("model"))[:200]))
    return Completion(content, problem, model, _metered(_mapping(body.get("usage"))))


def _metered(usage: dict[str, Any]) -> Metered:
    sent, written, total = (_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total"))
    if sent and total:
        written = max(written, total - sent)  # some servers count reasoning in the total alone
    elif total:
        sent = max(0, total - written)
    cached = min(sent, _count(_mapping(usage.get("prompt_tokens_details")).get("cached_tokens")))
    cost = usage.get("cost")
    usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e6 else None
    return Metered(sent or None, written if sent and (written or total) else None, cached, usd)


def _count(value: object) -> int:
    return math.ceil(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0


def _mapping(value: object) -> dict[str, Any]:
    """The object, or the first of a list of them."""
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else {}


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in map(_mapping, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""
