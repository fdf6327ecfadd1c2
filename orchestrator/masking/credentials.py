"""Where a text holds a credential. A find keeps a question from every service, so mentions and placeholders pass."""

import binascii
import re
from collections.abc import Iterator
from string import ascii_letters, digits

from orchestrator.masking.prefilter import Prefilter, alphabet

_BODY = "[A-Za-z0-9_-]"
_BODY_ALPHABET = alphabet(ascii_letters + digits + "_-")
_PREFIXES = (
    "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt-"
    " xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- tvly- pplx- xai- gsk_ hf_ r8_ npm_ pypi- dckr_pat_ doo_v1_ dop_v1_"
    " dor_v1_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- lin_api_ ntn_ sbp_ glsa_ nvapi- GOCSPX- AIza ATATT"
    " AGE-SECRET-KEY- ya29. hvs. hvb."
).split()
_ISSUED_SIGNS = (*_PREFIXES, "SG.", "AKIA", "ASIA", ":AA", "hooks.slack.com", "/api/webhooks/")
_ISSUED = (
    r"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:"
    rf"(?:{'|'.join(map(re.escape, _PREFIXES))}|SG\.(?:{_BODY}{{16,32}}\.)?)(?P<body>{_BODY}{{16,}})"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"
    rf"|(?<![_-])eyJ{_BODY}{{8,}}+\.{_BODY}{{2,}}+\.[A-Za-z0-9_.-]*{_BODY}"
    rf"|(?:bot)?\d{{8,10}}:AA{_BODY}{{30,}}"
    r"|hooks\.slack\.com/services/T[A-Z0-9]{6,12}/B[A-Z0-9]{6,12}/(?!X{8})[A-Za-z0-9]{20,}"
    rf"|discord(?:app)?\.com/api/webhooks/\d{{15,22}}/{_BODY}{{40,}})"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){0,200}+"
    r"(?:[A-Za-z-]{4,12}: [^\n]{1,80}+\s{1,20}+){0,3}"
    r"[A-Za-z0-9+/=]{16,}+(?:(?:[A-Za-z0-9+/=\s]|\\[rn])*+-----END [A-Z0-9 ]{0,48}-----"
    r"|(?:(?:\s|\\[rn]){1,20}+[A-Za-z0-9+/=]{16,}+)*)"
)
_SCHEME = r"(?i)\b(?P<scheme>bearer|basic|authorization: {0,3}(?:token|apikey|bot))[ +]{1,3}(?P<value>[\w.~+/=-]{8,})"
_USER = r"://(?P<user>[^\s/:@]{0,100}+):(?P<value>[^\s/]{1,200})@(?=[\w\[])"
_CURL_USER = r"(?<!\S)(?:-u|--user)[ =][\"']?[\w.@-]{1,100}+:(?P<value>[^\s\"']{6,200})"
_PASSWORD = r"pass(?:word|wd|phrase|wort)|pwd|contraseña|mot de passe|密码|(?<=_)pass"
_KEY = (
    r"(?:api|access|secret|private|auth|account|app|license|subscription|signing|encryption|master)[ _-]?key"
    r"|secret|token|credentials?|authorization"
)
_WEAK = r"(?<=[?&_])(?:key|sig|auth|sid)|(?<=[?&-])signature|sess(?:ion)?[_-]?id|(?<=[?&])session"
_NAMED = (
    rf"(?i)(?:(?P<password>{_PASSWORD})|{_KEY}|(?P<weak>{_WEAK}))(?:\\?[\"'`\]*]){{0,2}}"
    r"(?P<link>[ \t]{0,8}(?:=>|:=|[=:：])[ \t]{0,8}| (?:is|was|ist|es|est):? | )(?P<quote>\\?[\"'`])?"
    r"(?=(?P<value>[!#-&(-\[\]-_a-~]{6,256}))"
)
# Every name in `_NAMED` starts with one of these, or else ends in "key".
_NAME_STARTS = (*"pass pwd contrase 密码 secret token credential auth sig sid sess".split(), "mot de passe")
_PLACEHOLDER = (
    r"(?i)your|placeholder|redacted|changeme|change[_-]me|replace|insert|goes.?here|[_-]here$|x{5}|\*{3}|\.\.\."
    r"|^[<\[{(]|^\$[{(]|^\$[a-z_]+$|^%[\w(]+[%)]|^(?:my|the|some|example|sample|dummy)?[_-]?"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|(?:api[_-]?)?key)$"
)
# A name that says its value is a cursor, a public key or a row's key, not a secret.
_HARMLESS = r"(?i)(?:page|next|continuation|sync|public|primary|foreign|cache|sort|partition|idempotency)[ _-]?$"
_CODE = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[~.]{0,2}/[a-z.]+/|\w+://"


def credential_spans(prefilter: Prefilter) -> Iterator[tuple[int, int]]:
    """The start and end of each secret, in no order and perhaps overlapping."""
    text = prefilter.text
    if "eyJ" in text or (prefilter.has_run(_BODY_ALPHABET, 16) and any(map(text.__contains__, _ISSUED_SIGNS))):
        for found in re.finditer(_ISSUED, text):
            if not found["body"] or _is_issued(found["body"]):
                yield found.span()
    for found in prefilter.find(_PRIVATE_KEY, "-----begin "):
        yield found.span()
    for found in prefilter.find(_SCHEME, "bearer", "basic ", "basic+", "authorization:"):
        value = found["value"].rstrip(".")
        if _is_login(value) if found["scheme"].lower() == "basic" else _is_key(value):
            yield found.start("value"), found.start("value") + len(value)
    for found in prefilter.find(_USER, "@"):
        if found["value"] != found["user"] and not re.search(_PLACEHOLDER, found["value"]):
            yield found.start("user"), found.end("value")
    for found in prefilter.find(_CURL_USER, "-u ", "-u=", "--user"):
        if _is_password(found["value"]):
            yield found.span("value")
    yield from _named_values(prefilter)


def looks_random(text: str) -> bool:
    """Whether letters and digits alternate as in a generated token, and not as in words joined into a name."""
    if len(text) < 16:
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", text)
    size = sum(map(len, pieces))
    if size < 16 or len(set(text)) < 10:
        return False
    # Part numbers and slugs are short groups in one letter case.
    if text in (text.upper(), text.lower()) and not re.search(r"[A-Za-z0-9]{16}", text):
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    return len(pieces) >= 5 and size / len(pieces) < 4 and in_words < size * 0.5


def _is_word(piece: str) -> bool:
    """Three letters or more that could be said aloud."""
    lower = piece.lower()
    return (
        len(piece) > 2
        and bool(re.search("[aeiouy]", lower))
        and not re.search("[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]", lower)
    )


def _names(prefilter: Prefilter) -> Iterator[re.Match[str]]:
    """The matches of `_NAMED`, which is slow, and so is tried only where a name could start."""
    starts = set(prefilter.places(*_NAME_STARTS))
    for at in prefilter.places("key"):
        starts.update(range(max(0, at - len("subscription_")), at + 1))
    if not starts:
        return
    named, done = re.compile(_NAMED), 0
    for start in sorted(starts):
        if start >= done and (found := named.match(prefilter.text, start)):
            done = found.end()
            yield found


def _named_values(prefilter: Prefilter) -> Iterator[tuple[int, int]]:
    text, done = prefilter.text, 0
    for found in _names(prefilter):
        start = found.start("value")
        before = text[max(0, found.start() - 16) : found.start()]
        if start < done or re.search(_HARMLESS, before):
            continue
        value = found["value"]
        if not found["quote"]:
            value = re.split(r"[&;,](?=[\w-]{1,40}=)", value)[0].rstrip(".,;:?)}]>")
        assigned = bool(found["link"].strip())
        if found["password"] and (assigned or found["quote"] or before.endswith("--")):
            in_prose = found["link"].strip(" :").isalpha() or not assigned
            secret = _is_password(value, set_out=not in_prose and bool(found["quote"] or found["link"] == "="))
        else:
            secret = _is_key(value) and (looks_random(value) or (assigned and not found["weak"]))
        if secret:
            done = start + len(value)
            if len(value) == 256 and (rest := re.compile(r"[^\s\"'&]*").match(text, done)):
                done = rest.end()
            yield start, done


def _is_issued(body: str) -> bool:
    """What follows a provider's prefix is a key unless it is words, as in `hf_hub_download_timeout`."""
    if re.search(r"(?i)your[_-]|[_-]here$|^(?:[a-z0-9]{1,5}[_-]){0,2}(?:x+|0+)$", body):
        return False
    if looks_random(body):
        return True
    longest = max(re.split("[_-]", body), key=len)
    return len(longest) >= 16 or (len(longest) >= 10 and any(map(str.isdigit, longest)))


def _is_key(value: str) -> bool:
    if len(value) < 8 or (len(value) < 16 and value.isalpha()) or not re.fullmatch(r"[\w.~+/=:|!@#$%^*-]+", value):
        return False
    if looks_random(value) and not re.search(r"\.\.\.|^\$|://", value):
        return True
    if re.search(_PLACEHOLDER, value) or re.match(_CODE, value) or _is_name(value):
        return False
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _is_name(value: str) -> bool:
    """A constant, a version or a standard's name: `OAUTH2_TOKEN`, `v1.2.3-rc1`, `base64-encoded`."""
    return bool(
        re.fullmatch(r"\$?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|v?\d+(?:\.\d+)+\S*|\d{4}-\d\d-\d\d\S*", value)
        or (
            re.fullmatch(r"(?:[A-Za-z]++\d{0,3}|\d{1,3})(?:[_-](?:[A-Za-z]++\d{0,3}|\d{1,3}))+", value)
            and not re.search(r"(?i)s[e3]cr[e3]t|pass", value)
        )
        or re.match(r"(?i)(?:sha|md|aes|argon|pbkdf|base|utf|oauth|ed|[rhe]s)-?\d{1,5}[a-z]{0,2}(?![a-z0-9])", value)
    )


def _is_password(value: str, *, set_out: bool = False) -> bool:
    """`set_out` means quoted or written as `password=...`, where even plain words are likely the real thing."""
    if len(value) < 6 or re.search(_PLACEHOLDER, value) or re.match(_CODE, value):
        return False
    if set_out and len(value) >= 12 and re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}|[a-z]{16,}", value):
        return True
    if value.isdigit():
        return set_out
    return not _is_name(value) and bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*]\w", value))


def _is_login(value: str) -> bool:
    try:
        login = binascii.a2b_base64(value + "==").decode()
    except ValueError:
        return False
    return login.isprintable() and ":" in login and not re.search(_PLACEHOLDER, login.partition(":")[2])
