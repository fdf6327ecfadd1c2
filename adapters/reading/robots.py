"""What a site lets us read: robots.txt (RFC 9309) and its Content-Signal lines."""

import re
import time
from collections import OrderedDict
from urllib.parse import urlsplit

from adapters.http.addresses import Refused
from adapters.http.client import PRODUCT, may_pass
from adapters.http.threads import detached
from adapters.reading.attempt import Attempt
from adapters.reading.redirects import redirect
from adapters.reading.sharing import Shared
from orchestrator.errors import Unreadable
from orchestrator.text.urls import domain_allowed

MAX_BYTES = 512 * 1024
MAX_REDIRECTS = 5
KEEP_SECONDS = 24 * 3600
KEEP_RULES = 100_000
"""Of all sites together, each counted as at least twenty."""


def check_signal(signal: str) -> None:
    """Raise `Unreadable` if a Content-Signal forbids feeding the content to a model."""
    if re.search(r"(?i)(?<![\w-])ai-input\s*=\s*\"?no\b", signal):
        raise Unreadable("the site forbids its use as input to AI (Content-Signal: ai-input=no)", keep_snippet=False)


class Rules:
    """The part of one robots.txt that is meant for us."""

    def __init__(self, text: str = "") -> None:
        ours, everyones, loose = _groups(text)
        lines = everyones if ours is None else ours
        paths = [f"{name}: {value}" for name, value in lines if name in ("allow", "disallow")]
        self.size = 20 + len(lines) + len(everyones) + len(loose)
        self._signals = _signals(lines) or _signals([*everyones, *loose])
        self.sitemaps: list[str] = re.findall(r"(?im)^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", text)[:20]
        delays = (value for name, value in lines if name == "crawl-delay" and re.fullmatch(r"\d{1,6}(\.\d+)?", value))
        self.delay = max(map(float, delays), default=0.0)
        """The seconds that a crawl is to leave between its requests."""
        self._paths = None
        if paths:
            from protego import Protego

            self._paths = Protego.parse("\n".join(["user-agent: *", *paths]))

    def check(self, url: str) -> None:
        """Raise `Unreadable` if the page may not be read."""
        path = urlsplit(url).path or "/"
        signals = [(prefix, signal) for prefix, signal in self._signals if path.startswith(prefix)]
        longest = max((len(prefix) for prefix, _ in signals), default=0)
        check_signal(",".join(signal for prefix, signal in signals if len(prefix) == longest))
        if self._paths and not self._paths.can_fetch(url, PRODUCT):
            raise Unreadable("the site's robots.txt disallows it")


_Lines = list[tuple[str, str]]


def _groups(text: str) -> tuple[_Lines | None, _Lines, _Lines]:
    """The lines for us (None if no group names us), those for everyone, and those before any group.

    Protego drops Content-Signal, takes a prefix of our name for our name, and copies each rule for each agent named.
    """
    ours: _Lines = []
    everyones: _Lines = []
    loose: _Lines = []
    agents: set[str] = set()
    named = in_rules = False
    for line in text.splitlines():
        name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if (name := name.lower()) == "user-agent":
            if in_rules:
                agents, in_rules = set(), False
            agents.add(re.split(r"[\s/]", value.lower())[0])
            named = named or PRODUCT in agents
        elif name in ("allow", "disallow", "content-signal", "crawl-delay"):
            in_rules = True
            for meant, lines in ((PRODUCT in agents, ours), ("*" in agents, everyones), (not agents, loose)):
                if meant:
                    lines.append((name, value))
    return ours if named else None, everyones, loose


def _signals(lines: _Lines) -> _Lines:
    """Each signal that speaks of ai-input, with the path that it is limited to."""
    values = (value for name, value in lines if name == "content-signal" and "ai-input" in value.lower())
    return [(value.split()[0].rstrip("*") if value.startswith("/") else "/", value) for value in values]


class Robots:
    """Each site's rules, fetched once and kept for a day."""

    def __init__(self) -> None:
        self._known: OrderedDict[tuple[str, str], tuple[float, Rules]] = OrderedDict()
        self._size = 0
        self._shared: Shared[Rules] = Shared()

    async def check(self, url: str, attempt: Attempt) -> None:
        """Raise `Unreadable` if the page may not be read, or if the site cannot say."""
        (await self.rules(url, attempt)).check(url)

    async def rules(self, url: str, attempt: Attempt) -> Rules:
        parts, settings = urlsplit(url), attempt.call.settings
        address = f"{parts.scheme}://{parts.netloc.lower()}/robots.txt"
        key = (address, attempt.access.fingerprint if attempt.access.headers_for(url) else "")
        expires, rules = self._known.get(key, (0.0, None))
        if rules is None or expires < time.monotonic():
            allowances = (attempt.trusts(url), settings.allow_hosts, settings.private)
            rules = await self._shared.do((key, allowances), lambda: self._learn(key, attempt))
        return rules

    async def _learn(self, key: tuple[str, str], attempt: Attempt) -> Rules:
        text = await _fetch(key[0], attempt)
        rules = await detached(lambda: Rules(text)) if len(text) > 20_000 else Rules(text)
        if key in self._known:
            self._size -= self._known.pop(key)[1].size
        self._known[key] = (time.monotonic() + KEEP_SECONDS, rules)
        self._size += rules.size
        while self._size > KEEP_RULES:
            self._size -= self._known.popitem(last=False)[1][1].size
        return rules


async def _fetch(url: str, attempt: Attempt) -> str:
    """The file's text, or nothing where the site has none that we can get at. An outage forbids everything."""
    for hop in range(MAX_REDIRECTS + 1):
        try:
            reply = await attempt.get("robots", url, {"Accept": "text/plain, */*;q=0.5"}, MAX_BYTES, cut=True)
        except Unreadable as error:
            if hop and isinstance(error.__cause__, Refused):
                return ""
            raise
        if reply.status == 429 or reply.status >= 500:
            reason = f"the site's robots.txt cannot be read (HTTP {reply.status}), so nothing there may be"
            raise Unreadable(reason, may_pass=may_pass(reply))
        if reply.ok:
            # Half a line could be a rule that forbids far more than the whole line does.
            return reply.text if len(reply.body) < MAX_BYTES else reply.text.rpartition("\n")[0]
        onward = redirect(reply)
        if not onward or not domain_allowed(onward, attempt.call.settings.model_copy(update={"include_domains": ()})):
            break
        url = onward
    return ""
