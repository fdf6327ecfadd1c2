"""A yes-or-no question as the statement that it asks about, and that statement's denial."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adapters.judges.local.verdicts.lexicon import ADJECTIVES, PARTICIPLES, VERBS
from orchestrator.text.terms import is_english, sentences

_BE = frozenset("am is are was were".split())
_DO = frozenset("do does did".split())
_HAVE = frozenset("has have had".split())
_MODALS = frozenset("can could may might must shall should will would".split())
_AUXILIARIES = _BE | _DO | _HAVE | _MODALS
_PRONOUNS = frozenset("i you he she it we they there anyone anybody someone everyone".split())
_DETERMINERS = frozenset("a an the my your our their its his her this these those any some all every each no".split())
_PREPOSITIONS = frozenset(
    "about after against as at before between by during for from in inside into of on over than through to under with "
    "within without".split()
)
_JOINERS = _DETERMINERS | _PREPOSITIONS | {"and", "or"}
"""What follows one of these is still part of the subject."""
_ADVERBS = frozenset("also always ever just never not only still already".split())
_ASKS_FOR_MORE = frozenset("what which who whom whose when where why how".split())
_SPEAKER = {"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself"}
_ADDRESSED = {"you": "we", "your": "our"}
"""A manual calls its reader "you", and a policy calls its author "we"."""
_CONTRACTED = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}

_MARK = re.compile(
    r"^(?:true (?:or|/) ?false|true/false|yes or no|is it true that)\b[\s:,?-]*"
    r"|^(?:[\w']+ ){0,4}(?:know|wonder|wondering|confirm|check|tell me) (?:whether|if) "
    r"|, (?:right|correct|(?:is|are|does|do|can)(?:n'?t)? (?:it|they))\?$"
    r"|[(\[]?\b(?:y ?/ ?n|t/f|yes ?(?:/|or) ?no|true ?(?:/|or) ?false)(?: ?/ ?n/?a)?[)\]]?[\s.?]*$",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) (?:you|someone|anyone) (?:please|tell|explain|show|list|describe|give|find|help|say|"
    r"summari[sz]e|name)|(?:do you|does anyone) know)\b",
    re.IGNORECASE,
)
_ASKS_ON = re.compile(
    r"\b(?:(?:and|so,?|or) (?:how|what|why|which|who|when|where)"
    r"|(?:in|of|to|during|for|by) wh(?:ich|at) (?!the|an? |you|I |it )"
    r"|or (?:is|are|was|were|do|does|did|can|must|should|will) )"
)
"""A second question, or a choice between two."""
_SLOT = "\N{OBJECT REPLACEMENT CHARACTER}"
_MAX_CHARACTERS = 600


@dataclass(frozen=True, slots=True)
class Statement:
    affirmed: str
    denied: str
    asks_leave: bool = False
    """It asks what can or may be, so one case in which it can is a yes."""


def is_polar(question: str) -> bool:
    """It is English, and yes or no would answer it."""
    return statement(question) is not None


def statement(question: str, *, declared: bool = False) -> Statement | None:
    """With `declared`, a plain statement is taken as one to be checked, as it is when "(Y/N)" follows it."""
    text = " ".join(question[-_MAX_CHARACTERS:].replace("’", "'").split())
    text, marked = _MARK.subn("", text)
    parts = [text[start:end] for start, end in sentences(text)]
    asked = [part for part in parts if part.endswith("?")] or parts[-1:]
    if len(asked) != 1:
        return None
    clause = asked[0].rstrip("?.!: ")
    setting, words = _inverted(clause)
    if len(words) < 3:
        plain = " " in clause and clause.split()[0].lower() not in _ASKS_FOR_MORE
        return _declared(clause) if plain and (marked or declared) else None
    if _REQUEST.match(" ".join(words)) or _ASKS_ON.search(" ".join(words)):
        return None
    auxiliary = _auxiliary(words[0])
    # These also open orders, dates and names: "Do not disturb", "May 2020 release", "Will Smith".
    doubtful = auxiliary in _HAVE | {"may", "will"} and words[1].lower() not in _PRONOUNS | _DETERMINERS
    if ((doubtful or words[1] == "not") and not (marked or asked[0].endswith("?"))) or not is_english(clause):
        return None
    setting, rest = _answering(auxiliary, setting, words[1:])
    at = _predicate(auxiliary, [word.lower().strip(",") for word in rest])
    subject, predicate = rest[:at], [word for word in rest[at:] if word != "ever"]
    if predicate[:1] == ["not"]:  # "Is it not so?" is answered as "Is it so?" is
        predicate = predicate[1:]
    if "or" in rest[at - 1 : at + 5] and "not" not in predicate and auxiliary in _BE | {"should"}:
        return None  # "Is it red or green?" is not answered by yes
    if subject == ["you"] and auxiliary in _BE:
        auxiliary = {"am": "are", "was": "were"}.get(auxiliary, auxiliary)
    if not predicate:
        return None
    affirmed = [auxiliary, *predicate]
    if auxiliary == "do" or (auxiliary == "does" and predicate[0].endswith("s") and predicate[0] not in VERBS):
        affirmed = predicate
    elif auxiliary == "does" and predicate[0] in VERBS:
        affirmed = [_third_person(predicate[0]), *predicate[1:]]
    denial = {"can": "cannot", "must": "need not"}.get(auxiliary, f"{auxiliary} not")
    return Statement(
        _sentence([*setting, *("some" if word.lower() == "any" else word for word in (*subject, *affirmed))]),
        _sentence([*setting, *subject, denial, *predicate]),
        asks_leave=auxiliary in ("can", "could", "may") or predicate[0] in ("allowed", "permitted", "possible"),
    )


def answered_with(question: str, choice: str, choices: Sequence[str]) -> str:
    """The statement that `choice` is the answer: "How often is it run?" and "daily" give "It is run daily."."""
    text = " ".join(question[-_MAX_CHARACTERS:].split()).rstrip("?.: ")
    one = "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))
    text, offered = re.subn(rf"(?<!\w)(?:{one})(?:,? (?:or )?(?:{one}))+(?!\w)", _SLOT, text, count=1, flags=re.I)
    words = text.split()
    if words and words[0].lower() in _ASKS_FOR_MORE:
        words = re.sub(rf"[,:]? {_SLOT}$", "", text).split()
        at = next((at for at, word in enumerate(words) if _auxiliary(word) or _is_finite(words, at)), len(words))
        rest = words[at:]
        names_it = words[0].lower() in ("what", "which", "who") and len(rest) > 1
        if names_it and (
            not _auxiliary(rest[0])
            or (rest[0] in _BE and rest[-1] not in _PREPOSITIONS)
            or (rest[0] not in _BE and rest[1] in VERBS)
        ):
            return _sentence([choice, *rest])
        text, offered = " ".join([*rest, _SLOT]), bool(rest)
    if offered and (claim := statement(f"{text}?")):
        return claim.affirmed.replace(_SLOT, choice)
    return f"{' '.join(words).replace(_SLOT, '')}: {choice}."


def _is_finite(words: list[str], at: int) -> bool:
    """A verb that agrees with the words before it, in a question with no auxiliary: "Which team owns it?"."""
    verb = words[at].removesuffix("s") in VERBS - {words[at]} or _is_participle(words[at])
    return verb and not any(map(_auxiliary, words[at : at + 3]))


def _inverted(clause: str) -> tuple[list[str], list[str]]:
    """What sets the scene ("In version 2,"), and the words from the auxiliary on. None of those if it has none."""
    words = clause.split()
    opening = words[0].lower() if words else ""
    if opening in _ASKS_FOR_MORE and (len(words) < 2 or opening not in ("when", "where") or _auxiliary(words[1])):
        return words, []
    conditional = opening in ("if", "when", "once", "after", "while")
    for at, word in enumerate(words):
        if at and word.lower() in _ASKS_FOR_MORE:
            break
        before_pronoun = at > 2 and conditional and " ".join(words[at + 1 : at + 2]).lower() in _PRONOUNS
        if _auxiliary(word) and (at == 0 or words[at - 1].endswith((",", ":", ";")) or before_pronoun):
            return words[:at], words[at:]
    return words, []


def _auxiliary(word: str) -> str:
    plain = _CONTRACTED.get(word.lower(), word.lower().removesuffix("n't"))
    return plain if plain in _AUXILIARIES else ""


def _answering(auxiliary: str, setting: list[str], rest: list[str]) -> tuple[list[str], list[str]]:
    """With the pronouns of whoever answers."""
    anyone = setting or auxiliary in _MODALS - {"will"} or (rest[1] in ("have", "need") and rest[2:3] == ["to"])
    swaps = _ADDRESSED if rest[0].lower() in _ADDRESSED and not anyone else _SPEAKER
    return [swaps.get(word.lower(), word) for word in setting], [swaps.get(word.lower(), word) for word in rest]


def _predicate(auxiliary: str, words: list[str]) -> int:
    """Where the subject ends."""
    if words[0] in _PRONOUNS:
        return 1
    free = [at for at in range(1, len(words)) if words[at - 1] not in _JOINERS and not words[at - 1].endswith("'s")]
    if words[0] in ("this", "these", "those"):
        free.insert(0, 1)

    def word(at: int) -> str:
        return words[at] if at < len(words) else ""

    def first(test: Callable[[int], bool]) -> int:
        return next(filter(test, free), 0)

    if auxiliary in _DO | _MODALS:
        # Of two verbs in a row the first is most often a noun: "Does the backup schedule run daily?"
        at = first(lambda at: _is_verb(word(at)) and (word(at) in ("be", "have") or not _is_surely_verb(words, at + 1)))
        at = at or first(lambda at: _is_verb(word(at).removesuffix("s")))
        at = at or first(lambda at: word(at + 1) in _DETERMINERS and word(at) not in _JOINERS)
    else:
        at = first(
            lambda at: (
                _is_participle(word(at))
                or _is_adjective(word(at), word(at + 1))
                or word(at) in _DETERMINERS - {"each", "every"} | {"both"}
            )
        )
        at = at or first(lambda at: word(at) in _PREPOSITIONS - {"of"})
    at = at or len(words) - 1
    while at > 1 and (words[at - 1] in _ADVERBS or (words[at - 1].endswith("ly") and words[at - 1] not in VERBS)):
        at -= 1
    return at


def _is_verb(word: str) -> bool:
    return word in VERBS or bool(re.fullmatch(r"\w+ify|\w{4,}(?<!pr)i[sz]e", word))


def _is_surely_verb(words: list[str], at: int) -> bool:
    """It is no noun, or it has an object of its own."""
    if at >= len(words) or not _is_verb(words[at]):
        return False
    return words[at] in ("be", "have") or (at + 1 < len(words) and words[at + 1] not in _PREPOSITIONS | {"and", "or"})


def _is_participle(word: str) -> bool:
    return word in PARTICIPLES or (word.endswith("ed") and word not in VERBS and len(word) > 3)


def _is_adjective(word: str, following: str) -> bool:
    last = word.rpartition("-")[2]
    compares = following == "than" or word in ("more", "less")
    return compares or word in ADJECTIVES or last in ADJECTIVES or (last.endswith(("able", "ible")) and len(last) > 5)


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else f"{verb}s"


def _declared(clause: str) -> Statement:
    words = clause.split()
    at = next((at for at, word in enumerate(words[:-1]) if at and word in _BE | _MODALS), 0)
    if not at:
        return Statement(_sentence(words), _sentence(["it is not true that", *words]))
    rest = words[at + 2 :] if words[at + 1] in ("not", "never") else ["not", *words[at + 1 :]]
    return Statement(_sentence(words), _sentence([*words[: at + 1], *rest]), asks_leave=words[at] in ("can", "may"))


def _sentence(words: list[str]) -> str:
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."
