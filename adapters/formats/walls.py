"""Pages that stand in for the one that was asked for: challenges, login walls and empty script shells.

A wall says one of a few things to its visitor, as a sentence of its own, and says little else. An article about walls
has the same words inside sentences of its own making.
"""

import re
from collections.abc import Sequence

from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

CHALLENGE = "it is a challenge page that checks for a human visitor"
LOGIN = "it is a login wall"
SHELL = "it is an empty shell that needs JavaScript"

MOST_TEXT = 1500
"""No page with more is a wall."""

_CHALLENGE = (
    r"(?:(?:please )?wait while )?(?:we(?: are|'re)? )?(?:check|verify)(?:ing)? your (?:browser|connection)"
    r"(?:(?:,| before| to make sure) .*)?|checking (?:if|that) the (?:site )?connection is secure"
    r"|(?:please |we need to |we must )?(?:verify|confirm|prove|making sure|press (?:&|and) hold to confirm)(?:ing)?"
    r"(?: that)? you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot).*"
    r"|are you a (?:robot|human)|(?:human|bot) verification"
    r"|(?:please )?(?:complete|solve) the (?:security check|captcha|challenge).*|performing security verification"
    r"|enable javascript and cookies to continue|please enable js and disable any ad ?blocker|robot check"
    r"|(?:sorry, )?you have been blocked|pardon our interruption|ddos-guard"
    r"|(?:our systems have|we've|we have) detected unusual (?:traffic|activity).*|enter the characters you see below"
)
# A real page may have one of these for its title.
_STALLING = (
    r"just a moment|one (?:more step|moment,? please)|attention required|access (?:to this page has been )?denied"
    r"|request unsuccessful|security check|einen moment,? bitte|un instant|un momento|请稍候|安全验证|один момент"
)
_VENDORS = r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|id=\"anubis_challenge|awswaf\.com"
_ENTER = r"(?:log ?in|sign[ -]?in|log on|subscribe)"
_LOGIN = (
    rf"(?:please |you (?:must|need to|have to) )?{_ENTER}(?: or [\w ]{{3,25}}?)?(?: to your account)? to "
    r"(?:continue|view|see|read|access|keep reading).*"
    r"|you (?:must|need to) be (?:logged|signed)[ -]in to (?:view|see|read|access).*"
    rf"|(?:{_ENTER}|authentication|subscription) (?:is )?required"
    r"|this \w+ is (?:only )?(?:for|available to) (?:members|subscribers).*"
)
_LOGIN_TITLE = (
    rf"(?:please |member |user )?{_ENTER}(?: (?:to|or) .*)?"
    r"|anmelden|anmeldung|connexion|iniciar sesión|登录|ログイン|вход"
)
_SHELL = (
    r"loading(?: \w+){0,2}|please wait|redirecting|(?:please |you (?:need to|must) )?(?:enable|turn on) javascript.*"
    r"|javascript (?:is (?:required|disabled|not available)|must be enabled|required).*"
    r"|this (?:\w+ ){1,2}(?:requires|needs) javascript.*|.*doesn't work properly without javascript.*"
)
# The rest of what each kind of wall says.
_CHALLENGE_PRINT = (
    r"browser|redirect|automatic|few seconds|ray id|reference|cloudflare|ddos|security|javascript|cookie|bots?\b"
    r"|human|captcha|permission to access|incident|https?:|©|all rights"
)
_LOGIN_PRINT = r"password|account|log ?in|sign.?(?:in|up)|subscri|member|terms|privacy|©|all rights"


def wall(title: str, blocks: Sequence[Block], html: str = "") -> str | None:
    """Why the page is not content, or None."""
    if (size := sum(len(block.text) for block in blocks)) > MOST_TEXT:
        return None
    said = [part for block in blocks if block.kind in ("text", "heading", "label") for part in _sentences(block.text)]
    named = [part for piece in re.split(r" [|·–—-] ", title) for part in _sentences(piece)]
    patterns = (_CHALLENGE, _STALLING, _LOGIN, _LOGIN_TITLE, _SHELL)
    rest = [part for part in said if not any(re.fullmatch(pattern, part) for pattern in patterns)]
    statements = [part for part in rest if len(part) >= 25 or re.search(r"\d|[^\x00-\u2e80]{8}", part)]
    informs = any(block.kind in ("code", "row") and len(block.text) > 80 for block in blocks)

    def beyond(small_print: str) -> int:
        return sum(len(part) for part in statements if not re.search(small_print, part))

    def says(pattern: str, parts: list[str]) -> bool:
        return any(re.fullmatch(pattern, part) for part in parts)

    if (not said or says(_CHALLENGE, said + named) or says(_STALLING, said + named)) and re.search(_VENDORS, html):
        return CHALLENGE
    if informs:
        return None
    own = beyond(_CHALLENGE_PRINT)
    if size < 800 and ((own < 80 and says(_CHALLENGE, said + named)) or (not own and says(_STALLING, said + named))):
        return CHALLENGE
    bare = not statements or (beyond(_LOGIN_PRINT) < 120 and says(_LOGIN_TITLE, named + said[:1]))
    if bare and re.search(r"(?i)<input[^<>]{0,500}type=[\"']?password", html):
        return LOGIN
    if says(_LOGIN, said + named) and beyond(_LOGIN_PRINT) < 60 and size < 500:
        return LOGIN
    if own or size >= 300:
        return None
    empty = all(block.kind == "heading" for block in blocks) and html.count("</a>") < 30  # else it is a page of links
    return SHELL if says(_SHELL, said) or (empty and re.search(r"(?i)<script", html)) else None


def _sentences(text: str) -> list[str]:
    parts = re.split(r"[.!?…。]+(?:\s+|$)|\n", text.lower().replace("’", "'"))
    return [part.strip() for part in parts if part.strip()]


def unwalled(file: RawFile, text: str, parsed: Parsed) -> Parsed:
    """Raises `Unreadable` for a web page that only stands in front of the one asked for."""
    if file.web and (reason := wall(parsed.title, [block for block in parsed.blocks if block.kind != "hidden"], text)):
        raise Unreadable(reason)
    return parsed
