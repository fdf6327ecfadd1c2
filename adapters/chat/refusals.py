"""What a chat server's refusal means: a parameter that it does not take, or trouble that may pass."""

import re
from typing import Any

from adapters.chat.completions import Failure
from adapters.http.client import Reply

# How servers word the refusal of each thing that a request can do without. The cap can only change its name.
_REFUSALS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning[_. ]effort|not support thinking",
    "response_format": r"response[_ ]format|schema|structured[_ ]output|json mode|grammar",
    "stream_options": r"stream_options|include_usage",
    "stream": r"\bstream(ing)?\b",
    "provider": r"requested parameters",
    "system": r"system (role|message|prompt)|role.{0,40}'system'|developer instruction|roles must alternate",
}


def refusable(body: dict[str, Any]) -> list[str]:
    """What this request has that it could do without."""
    return [name for name in _REFUSALS if name in body or name == body["messages"][0]["role"]]


def may_pass(failure: Failure, sent: list[str], reply: Reply) -> bool:
    if failure.no_credit or failure.too_long or refused_parameter(failure, sent):
        return False
    if (advice := reply.headers.get("x-should-retry")) in ("true", "false"):
        return advice == "true"
    if failure.status == 402:
        return reply.retry_after is not None
    return failure.status in (408, 409, 429) or failure.status >= 500


def refused_parameter(failure: Failure, sent: list[str]) -> str | None:
    """The first that the message names: it may go on to name the one to use, or echo the whole request."""
    # Some servers let their own validation escape as a 500, and OpenRouter says 404 when no provider fits.
    statuses = (400, 404, 422, 500, 501) if "provider" in sent else (400, 422, 500, 501)
    if failure.status not in statuses or failure.too_long or failure.bad_key or failure.no_credit:
        return None
    said = f"{failure.parameter} {failure.summary}"
    named = [(found.start(), name) for name in sent if (found := re.search(_REFUSALS[name], said, re.IGNORECASE))]
    return min(named)[1] if named else None
