"""Words, stems and sentences, in any language, for whatever compares a question with a text without a model."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from math import log

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese, which put no space between words."""

_ENGLISH = """a about after all also am an and any anything are as at be been before being both but by can could did do
does doing during each either for from get got had has have having he her here him his how i if in into is it its
itself just many may me might much must my no nor not of on or other our ours s shall she should so some something such
t than that the their them then there these they this those to too us very was we were what whats when where whether
which while who whom whose why will with would you your d ll m re ve don doesn didn isn aren please tell"""
_OTHER = """aber als auf aus bei das dass dem den der des ein eine einem einen einer eines es fur gibt hatte im ist mit
nach nicht oder sich sie sind und viele vom von wann warum welche welchem welchen welcher welches wer werden wie wird wo
wurde wurden zu zum zur
al como con cual cuales cuando cuantas cuanto cuantos de del donde el en es esta fue fueron la las los para por que
quien quienes se su sus un una y
au aux avec ce combien dans du elle est et il le les ou pourquoi quand quel quelle quelles quels qui sont sur une
che della di gli quale quando qual quem uma da dos em foi
een het hoe hoeveel waar wanneer wat welke zijn
в где и из как какая какие какой когда кто на не по с сколько что это"""
ENGLISH_STOP_WORDS = frozenset(_ENGLISH.split())
OTHER_STOP_WORDS = frozenset(_OTHER.split()) - ENGLISH_STOP_WORDS
STOP_WORDS = ENGLISH_STOP_WORDS | OTHER_STOP_WORDS

_ENDINGS = (
    "ations",
    "ation",
    "ings",
    "ions",
    "ing",
    "ion",
    "ies",
    "ied",
    "ers",
    "ors",
    "ed",
    "er",
    "or",
    "es",
    "ly",
    "s",
)
_STEM_LENGTH = 7
_ABBREVIATIONS = "approx bros capt co col corp dr eg etc fig gen inc jr lt ltd mr mrs mt no prof rev sr st vol vs"

_SHORT_FORMS = """admin:administrator app:application arg:argument auth:authentication char:character cmd:command
config:configuration db:database dev:developer dir:directory env:environment info:information lib:library max:maximum
min:minimum msg:message param:parameter perf:performance pkg:package prod:production repo:repository
spec:specification stat:statistic temp:temporary txn:transaction var:variable"""


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


def fold(text: str) -> str:
    """Lower case, with no accents on Latin letters."""
    if text.isascii():
        return text.lower()
    bare = _pattern("[\u0300-\u036f]").sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Folded words in order. An identifier stays whole; unspaced scripts give each pair of neighbouring characters."""
    if text.isascii():
        return _pattern(r"\b[a-z]#|\w+(?:\+\+)?").findall(text.lower())
    found: list[str] = []
    for run, word in _pattern(rf"([{UNSPACED}]+)|((?<![a-z\d_])[a-z]#|[^\W{UNSPACED}]+(?:\+\+)?)").findall(fold(text)):
        if word:
            found.append(word)
        else:
            run = _pattern("什么时候|为什么|什么|多少|哪[个些里一]?|如何|怎[么样]|[是的了吗谁]").sub(" ", run)
            found += (part[i : i + 2] for part in run.split() for i in range(max(1, len(part) - 1)))
    return found


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Cut English endings, then all past seven letters, which serves most other inflected languages too."""
    if not word.isalpha():
        return word
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]):
        word = word[:-1]
    return word[:_STEM_LENGTH]


def spelled_out(question: str) -> str:
    """With the short forms that people type as documents write them: "db" as "database". Not inside identifiers."""
    full = dict(pair.split(":") for pair in _SHORT_FORMS.split())
    short = _pattern(rf"(?<![^\s(])({'|'.join(full)})(s?)(?=[.,;:?!)]*(?:\s|$))")
    return short.sub(lambda match: (full[match[1]] + match[2]).replace("ys", "ies"), question)


def keywords(text: str) -> tuple[str, ...]:
    """The distinct words that carry meaning, in order."""
    return tuple(dict.fromkeys(word for word in words(text) if word not in STOP_WORDS))


def terms(text: str) -> tuple[str, ...]:
    """The distinct stems that a question asks about, in order. One made only of stop words keeps those."""
    return tuple(dict.fromkeys(stem(word) for word in keywords(text) or words(text)))


@lru_cache(maxsize=1024)  # a passage is weighed when it is taken, judged, followed up and quoted
def stems(text: str) -> frozenset[str]:
    """Every stem that a text holds, with the parts of its identifiers."""
    found = set(words(text))
    found.update([part for word in found if "_" in word for part in word.split("_")])
    return frozenset(map(stem, found))


def rarity(wanted: Iterable[str], texts: Sequence[frozenset[str]]) -> dict[str, float]:
    """Weigh each term by how few of the texts hold it."""
    return {term: log(2 + len(texts) / (1 + sum(term in text for text in texts))) for term in wanted}


def coverage(weights: Mapping[str, float], held: frozenset[str]) -> float:
    """The share of the terms' weight that a text holds."""
    return sum(weight for term, weight in weights.items() if term in held) / (sum(weights.values()) or 1)


def is_english(text: str) -> bool:
    """False only on a sign of another language: more of its words than English ones, or a long text with none."""
    found = words(text)
    english = sum(word in ENGLISH_STOP_WORDS and len(word) > 1 for word in found)
    other = sum(word in OTHER_STOP_WORDS or not word.isascii() for word in found)
    return english >= other and english >= len(found) // 40


def sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence, table row or line starts and ends."""
    spans = []
    start = 0
    for stop in _pattern(r"[.!?][\"'”’)\]]{0,3}[ \t]+|[。！？]|\n|\Z").finditer(text):
        if stop.group().startswith((".", "!", "?")) and _runs_on(text, stop.start(), stop.end()):
            continue
        piece = text[start : stop.end()]
        if piece.strip():
            spans.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start = stop.end()
    return spans


def _runs_on(text: str, mark: int, after: int) -> bool:
    last = _pattern(r"[\s(]").split(text[max(0, mark - 12) : mark])[-1]
    initial = len(last.rpartition(".")[2]) == 1 and last[-1].isalpha()
    numbering = last.replace(".", "").isdigit() and text[max(0, mark - len(last) - 1) : mark - len(last)] in ("", "\n")
    return text[after : after + 1].islower() or initial or numbering or f" {last.lower()} " in f" {_ABBREVIATIONS} "
