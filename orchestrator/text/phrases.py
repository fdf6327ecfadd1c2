"""What a question is about, and putting that in the place of "it". By the shape of English questions, with no model."""

import re

from orchestrator.text.names import exact_words
from orchestrator.text.terms import typed_keywords

PERSON = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]i[ms]|[Hh]er)\b")
_PRONOUN = re.compile(
    rf"{PERSON.pattern}|\b(?:[Ii]ts?|[Tt]hey|[Tt]hem|[Tt]heir)\b(?!['’]s)"
    r"|\b(?:[Tt]his|[Tt]hat|[Tt]hese|[Tt]hose)\b(?=\W*$| (?:cost|work|mean|take|apply|be|have)\b)"
    r"|(?<!hich )(?<!his )(?<!hat )\bone\b(?=\W*$)"
)
# Here "it" stands for nothing.
_EMPTY_IT = re.compile(r"(?i)\b(?:is it \w+ (?:to|that)|it is \w+ (?:to|that)|it takes? to|it mean (?:to|when|if))\b")
# As in "Can I dump a database while it is in use?".
_A_CLAUSE_AGO = re.compile(
    r"(?i)\b(?:an?|the|my|our|your) \w[^?]{0,200} "
    r"(?:while|when|if|after|before|once|until|unless|and|so|without|because) "
)
_OWNS = ("its", "their", "his")
_TOKEN = re.compile(r"-{0,2}\w+(?:[-./’']\w+)*[+#]*|[^\w\s]")
_DOES = frozenset("do does did can could should will would may must".split())
_IS = frozenset("is are was were".split())
_ASKER = frozenset("i we you one".split())
_DONE = re.compile(r"\w+ed|kept|made|set|built|sent|held|found|done|run|read|born|paid|known|written|taken|shown|lit")
_FRAME = re.compile(
    r"(?i)^(?:(?:write|give me|give) )?(?:an? |the )?(?:overview|report|summary|introduction|guide|survey)"
    r" (?:of|on|to|about) |^(?:tell me|all|everything) about |^(?:explain|describe|summari[sz]e) "
)


def bare_topic(topic: str) -> str:
    """Less words such as "an overview of"."""
    return _FRAME.sub("", topic.strip()).rstrip(".") or topic


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def noun_phrases(question: str) -> list[str]:
    """The runs of words that carry meaning, less what is asked for ("how long") and less the verb, as far as told."""
    tokens = list(_TOKEN.finditer(question))
    said = [token[0].lower() for token in tokens]
    meant = {word.lower() for word in typed_keywords(question)}
    helper = next((n for n, word in enumerate(said) if word in _DOES | _IS), None) if is_question(question) else None
    runs: list[list[int]] = []
    for n in range(0 if helper is None else helper + 1, len(tokens)):
        is_verb = n > 0 and (said[n - 1] in _ASKER or said[n - 1] == "who")
        if not is_verb and not meant.isdisjoint([*re.findall(r"\w+", said[n]), said[n]]):
            runs += [[*runs.pop(), n] if runs and runs[-1][-1] == n - 1 else [n]]
    if helper is not None and runs and len(first := runs[0]) > 1 and said[first[-1]] == tokens[first[-1]][0]:
        verb_follows = said[first[-1] + 1] in ("do", "have", "be") or said[helper + 1] in _ASKER
        if _DONE.fullmatch(said[first[-1]]) if said[helper] in _IS else not verb_follows:
            first.pop()
    return [question[tokens[run[0]].start() : tokens[run[-1]].end()] for run in runs]


def subject_of(text: str) -> str:
    """What "it" would mean after this question or topic. Empty when that could be several things."""
    if not is_question(text):
        return bare_topic(text)
    phrases, names = noun_phrases(text), exact_words(text)
    named = [phrase for phrase in phrases if any(name in phrase for name in names)]
    if len(named) == 1 or len(phrases) == 1:
        return (named or phrases)[0]
    return phrases[-1] if phrases and not named and f" of {phrases[-1]}" in text else ""


def points_back(question: str) -> bool:
    """It has a pronoun that nothing before it in the question itself can explain."""
    if not (found := _PRONOUN.search(text := _EMPTY_IT.sub("", question))):
        return False
    before = text[: found.start()]
    return not _A_CLAUSE_AGO.search(before) and not (found[0].lower() in _OWNS and exact_words(before))


def with_subject(question: str, subject: str, otherwise: str = "") -> str:
    """With the subject for its first pronoun. With none to be sure of, `otherwise` follows in brackets."""
    if not points_back(question) or not (found := _PRONOUN.search(question)):
        return question
    if not subject:
        return f"{question} ({otherwise})" if otherwise else question
    rest = question[found.end() :]
    owns = found[0].lower() in _OWNS or (found[0].lower() == "her" and bool(typed_keywords(rest[:20])))
    return f"{question[: found.start()]}{subject}{'’s' if owns else ''}{rest}"
