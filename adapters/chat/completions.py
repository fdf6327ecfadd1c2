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
_NO_CREDIT_SAID = r"(?i)credit balance is too low"
_BAD_KEY = r"(?i)API[_ ]key[_ ](not valid|invalid|expired)|(incorrect|invalid) API key"
# What two services answer with a 400, though the request was in order and the model wrote.
_WRITTEN_BADLY = {
    r"max_tokens or model output limit was reached": CUT_OFF,
    r"json_validate_failed": "the model's reply does not follow the schema",
}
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
    bad_key: bool = False
    billed: bool = False
    """The model may have written before it failed."""
    wait: float | None = None
    """The seconds that the server asks for."""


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
    """None where the model was heard, however useless what it wrote."""
    try:
        body = mapping_in(reply.json())
    except BadReply:
        if reply.ok and reply.text.lstrip().startswith("{"):
            return Failure(502, "its reply broke off", billed=True)
        body = {}
    choice = mapping_in(body.get("choices"))
    found = body.get("error") or choice.get("error")
    if _written_badly(reply, body):
        return None
    if reply.ok and not found and body.get("object") != "error" and choice.get("finish_reason") != "error":
        # A maintenance page, a proxy's login, or some other program's front page.
        said = f"it sent no completion, but “{reply.message}”; if it is not down, check the model's base_url"
        return None if "choices" in body else Failure(503, said)
    error = mapping_in(found) or body
    code, labels = error.get("code"), [str(error.get(key)) for key in ("type", "code")]
    status, summary = reply.status, reply.summary
    if reply.ok:
        # With no code, the model failed while it wrote, and may not the next time.
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 502
        inner = replace(reply, body=json.dumps(found or body.get("message") or "the model failed").encode())
        summary = f"error {status} inside a reply: {inner.message}"
    details = json.dumps(error.get("details"))
    spent = any(label in _NO_CREDIT or label.endswith("_spend_limit_exceeded") for label in labels)
    return Failure(
        status,
        summary,
        parameter=str(error.get("param") or ""),
        no_credit=spent
        or bool(re.search(_NO_CREDIT_SAID, summary) or re.search(r'quotaId": "[^"]*(PerDay|Daily)', details)),
        too_long=status == 413 or (status != 429 and bool(re.search(_TOO_LONG, " ".join((*labels, summary))))),
        moderated="content_filter" in labels or "reasons" in mapping_in(error.get("metadata")),
        bad_key=status == 400 and bool(re.search(_BAD_KEY, f"{summary} {details}")),
        billed=reply.ok and status >= 500,
        wait=_wait_in(f"{details} {error.get('message')}") if reply.retry_after is None else reply.retry_after,
    )


def _written_badly(reply: Reply, body: dict[str, Any]) -> str:
    error = mapping_in(body.get("error"))
    said = f"{error.get('code')} {error.get('message')}" if reply.status in (200, 400) else ""
    return next((problem for sign, problem in _WRITTEN_BADLY.items() if sign in said), "")


def _wait_in(said: str) -> float | None:
    """Gemini gives it in the body."""
    found = re.search(r'(?:retryDelay": "|(?i:retry in ))(\d{1,9}(?:\.\d+)?)(m?s)', said)
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None


def completion_in(reply: Reply) -> Completion:
    """Of a reply with no failure. Reasoning, which servers put in fields of their own, is never looked at."""
    body = mapping_in(reply.json())
    if problem := _written_badly(reply, body):
        return Completion(text_in(mapping_in(body["error"]).get("failed_generation")), problem)
    choice = mapping_in(body.get("choices"))
    message = mapping_in(choice.get("message"))
    content = text_in(message.get("content"))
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
    model = "".join(filter(str.isprintable, text_in(body.get("model"))[:200]))
    return Completion(content, problem, model, _metered(mapping_in(body.get("usage"))))


def _metered(usage: dict[str, Any]) -> Metered:
    sent, written, total = (_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total"))
    if sent and total:
        written = max(written, total - sent)  # some servers count reasoning in the total alone
    elif total:
        sent = max(0, total - written)
    cached = min(sent, _count(mapping_in(usage.get("prompt_tokens_details")).get("cached_tokens")))
    cost = usage.get("cost")
    usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e6 else None
    return Metered(sent or None, written if sent and (written or total) else None, cached, usd)


def _count(value: object) -> int:
    return math.ceil(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0


def mapping_in(value: object) -> dict[str, Any]:
    """The object, or the first of a list of them."""
    first = value[0] if isinstance(value, list) and value else value
    return first if isinstance(first, dict) else {}


def text_in(content: object) -> str:
    if isinstance(content, list):
        return "".join(text_in(part.get("text")) for part in map(mapping_in, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""
