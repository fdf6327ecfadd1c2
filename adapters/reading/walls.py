"""Pages that come with HTTP 200 and stand in for the real one: challenges, login walls and script shells.

A wall says little besides its demand. An article that merely speaks of one says much else, and so is let through.
"""

import re
from urllib.parse import urlsplit

from orchestrator.errors import Unreadable
from orchestrator.ports.source import Page
from orchestrator.urls import canonical

MAX_WALL = 2000
"""A page with more characters than this is never taken for a wall."""

_CHALLENGE = (
    r"checking (?:your browser|if the site connection is secure)|(?:verify(?:ing)?|confirm|prove|making sure|make sure)"
    r" (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)\?|i'm not a robot"
    r"|unusual traffic from your|enable javascript and cookies|complete the (?:security check|captcha)"
    r"|needs to review the security of your connection|press (?:&|and) hold to confirm|you have been blocked"
    r"|incapsula incident id|made us think you were a bot|ddos protection by|cloudflare ray id"
    r"|enter the characters you see|dass sie (?:ein mensch|kein roboter) sind|que vous êtes (?:un )?humain"
    r"|que (?:usted es|eres) (?:un )?(?:ser )?humano|请完成安全验证|正在检查您的浏览器"
)
_CHALLENGE_TITLE = (
    r"(?:just a moment|one moment, please|attention required|access denied|access to this page has been denied"
    r"|pardon our interruption|(?:security|robot|bot) check|human verification|client challenge|ddos-guard"
    r"|checking your browser|einen moment|un instant|请稍候)\W*(?:\| cloudflare)?$"
)
_SIGN_IN = r"(?:sign|log) ?(?:in|on)"
_LOGIN = (
    rf"^\W*(?:please |you (?:must|need to|have to) )?(?:{_SIGN_IN}|subscribe|register)(?: or [\w ]{{1,25}}?)? to"
    r" (?:continue\W*$|(?:continue|keep) reading|(?:view|read|see|access|unlock) (?:this|the (?:full|rest))\b(?! comm))"
    r"|you (?:must|need to) be (?:logged|signed) in to (?:view|read|see|access|continue)"
    r"|this (?:article|content|page|story) is (?:only )?(?:available |reserved )?(?:only )?(?:to|for)"
    r" (?:paid |paying )?(?:subscribers|members|registered users)"
    r"|^\W*(?:login|sign-in|authentication) required\W*$|melden sie sich an, um (?:fortzufahren|weiterzulesen)|请先登录"
)
_LOGIN_WORDS = rf"\b(?:{_SIGN_IN}|password|anmelden|connexion|iniciar sesión)\b|登录"
_LOGIN_PATH = r"(?i)(?:^|[/:_.])(?:log-?in|sign[-_]?in|userlogin|servicelogin|sso|authorize|authwall)(?:$|[/.])"
_SCRIPT = (
    r"^\W*(?:please |you (?:need to|must) )?(?:enable|turn on|activate) (?:javascript|js)\b(?!.*comments)"
    r"|javascript (?:is (?:required|disabled|not available|not enabled)|must be enabled)"
    r"|(?:site|page|app|application) (?:requires|needs) javascript|without javascript enabled"
    r"|^\W*(?:loading|please wait|redirecting)\W*$"
)


def check_not_a_wall(page: Page, data: bytes, *, asked: str) -> None:
    """Raise `Unreadable` if the page, parsed from `data` after asking for the address `asked`, is a wall."""
    texts = [passage.text for passage in page.document.passages if not passage.hidden]
    if sum(map(len, texts)) > MAX_WALL or data.startswith((b"%PDF", b"PK")):
        return
    title = page.document.title.lower().replace("’", "'")
    text = "\n".join(texts).lower().replace("’", "'")
    sentences = [sentence for sentence in re.split(r"(?<=[.!?…])\s+|\n", text) if sentence]

    def says_only(demand: str, *, besides: int) -> bool:
        rest = [sentence for sentence in sentences if not re.search(demand, sentence)]
        return len(rest) < len(sentences) and sum(map(len, rest)) <= besides

    titled = re.match(_CHALLENGE_TITLE, title) is not None
    if (titled and len(text) <= 400) or says_only(_CHALLENGE, besides=MAX_WALL if titled else 400):
        raise Unreadable("a challenge page stands in the way")
    sent_to_login = canonical(page.url) != canonical(asked) and re.search(_LOGIN_PATH, urlsplit(page.url).path)
    form = re.search(rb"""(?i)type\s*=\s*["']?password""", data) and (
        re.search(_LOGIN_WORDS, title) or (len(text) <= 200 and re.search(_LOGIN_WORDS, text))
    )
    if sent_to_login or form or says_only(_LOGIN, besides=300):
        raise Unreadable("a login wall stands in the way")
    if says_only(_SCRIPT, besides=150 if b"<script" in data and "javascript" in text else 20):
        raise Unreadable("it is an empty shell that needs JavaScript")
