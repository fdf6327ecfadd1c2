"""A questionnaire's row as the questions that it means. The forms are English; other text is asked as it stands."""

import re
from dataclasses import dataclass, replace

from adapters.judges.local.verdicts.statements import is_polar
from orchestrator.text.phrases import noun_phrases, points_back, subject_of, with_subject
from orchestrator.text.terms import sentences

MAX_PARTS = 6
_LONGEST = 1000
_AUXILIARY = r"(?:is|are|was|were|has|have|can|must|shall|should|will|may)"
_WH = r"(?:how(?: (?:often|long|many \w+|much|soon|quickly|frequently))?|what|which|who|when|where|why)"
_NUMBER = re.compile(r"^(?:[A-Z]{0,5}[-.]?\d+(?:\.\d+)*[a-z]?[.):]|[A-Z]{0,5}-?\d+(?:\.\d+)+|\(?[a-z]\)) +(?=[A-Z])")
_MARK = re.compile(r"(?i) ?[(\[]?\b(?:y ?/ ?n|yes ?(?:/|or) ?no|true ?(?:/|or) ?false)\b(?: ?/ ?n/?a)?[)\]]?")
_AND = re.compile(rf"(?i)[,;]? and,? (?=if (?:so|yes)\b|{_WH} (?:do|does|{_AUXILIARY})\b|(?:do|are|have) you\b)")
_CONDITION = re.compile(
    r"(?i)if ['\"“]?(?:(yes|so|applicable)\b['\"”]?[,:]?|(?:no|not)['\"”]?(?:[,:]|(?= please| explain| why))) *"
)
_ORDER = re.compile(
    r"(?i)(?:(?:please|briefly),? )*(describe|explain|outline|detail|summari[sz]e|specify|state|list|name|identify|"
    r"indicate|provide|give|confirm|elaborate|attach|upload)\b(?: briefly| in detail)?:? ?"
    r"(?:(?:an? )?(?:brief |short )?(?:details?|description|overview|summary|information|list) (?:of|on|about) )?(.*)"
)
_NOTHING_NEW = re.compile(
    r"(?i)(?:(?:an?|the|your|any|more|further|supporting|it|them|this|how|why|below|here|details?|evidence|answer|"
    r"response|copy|comments?|documentation|explanation|description|and|or|briefly)\b ?)*"
)


@dataclass(frozen=True, slots=True)
class Subquestion:
    question: str
    polar: bool = False
    if_yes: bool = False
    """It falls away when the first part's answer is no."""


def reads_as_question(text: str) -> bool:
    """Rather than as a heading or a label."""
    order = _ORDER.fullmatch(text := _NUMBER.sub("", text))
    if text[-1:].isalnum() and not _MARK.search(text) and not re.search(r"[?？]|\b[a-z]{5}|\b(?:is|are|you)\b", text):
        return False  # A Title, or CAPITALS
    sentence = len(text.split()) > 6 or (len(text.split()) > 2 and (text.endswith(".") or _has_verb(text)))
    return bool(re.search("[?？]", text) or _MARK.search(text) or (order and len(order[2].split()) > 1) or sentence)


def parts_in(text: str, *, yes_or_no: bool) -> list[Subquestion]:
    """With `yes_or_no`, the cell takes nothing else, so only such parts are asked."""
    text = _NUMBER.sub("", text)
    unmarked, marks = _MARK.subn("", text)
    pieces = [unmarked[start:end] for start, end in sentences(unmarked)] if len(text) <= _LONGEST else []
    asks = any(piece.endswith("?") or _asked(piece) for piece in pieces)
    parts: list[Subquestion] = []
    context = ""
    for piece in (clause for sentence in pieces for clause in _clauses(sentence)):
        if condition := _CONDITION.match(piece):
            piece = piece[condition.end() :] if condition[1] else ""
        question = piece if piece.endswith("?") else _asked(piece)
        if question is None and (marks or yes_or_no or (not asks and _has_verb(piece))) and not (parts and asks):
            question = f"{piece.rstrip('.:')}. (Y/N)" if piece.strip(". ") and "?" not in unmarked else None
        if question is None:
            context += f"{piece} " if piece and not parts else ""
        elif question:
            question = question[0].upper() + question[1:]
            whole = _standing_alone(question, parts[0].question, bool(condition)) if parts else context + question
            parts.append(Subquestion(whole, is_polar(question), bool(condition and parts)))
    if yes_or_no:
        parts = [part for part in parts if part.polar and not part.if_yes] or parts
    return parts if 0 < len(parts) <= MAX_PARTS else [Subquestion(text, yes_or_no)]


def follows_on(text: str) -> bool:
    """The row opens with "If yes", and means nothing without the one above."""
    return bool(_CONDITION.match(_NUMBER.sub("", text)))


def parts_after(above: str, text: str) -> list[Subquestion]:
    """For a row that follows on. Where it only asks for more words, they are the quote for the row above."""
    lead, text = parts_in(above, yes_or_no=False), _NUMBER.sub("", text)
    if not ((condition := _CONDITION.match(text)) and condition[1]):
        return [Subquestion(f"{above} {text}")]
    own = parts_in(f"{lead[0].question} {text}", yes_or_no=False)[1:]
    return [replace(part, if_yes=False) for part in own] or lead


def _has_verb(text: str) -> bool:
    return bool(re.search(rf" {_AUXILIARY} ", text))


def _clauses(sentence: str) -> list[str]:
    """Two open questions stay together: the loop parts them if one search does not cover both."""
    if not sentence.endswith("?") or re.match(rf"(?i){_WH}\b", sentence):
        return [sentence]
    return [f"{clause.rstrip('?')}?" for clause in _AND.split(sentence)]


def _asked(sentence: str) -> str | None:
    """An order as a question. Empty where the quote itself will do, as for "Please explain". None if it is no order."""
    if not (order := _ORDER.fullmatch(sentence.strip("().: "))):
        return None
    verb, what = order[1].lower(), order[2]
    if _NOTHING_NEW.fullmatch(what) or verb in ("attach", "upload"):
        return ""
    if stated := re.fullmatch(r"(?:that|whether|if) (.+)", what):
        return f"{stated[1]}. (Y/N)"
    if not (clause := re.fullmatch(rf"({_WH}) (.+)", what)):
        if verb == "confirm" and (_has_verb(what) or what.startswith("you ")):
            return f"{what}. (Y/N)"
        head = re.split(r" (?:of|for|in|to|that|you|used) ", what)[0]
        return f"What {'are' if re.search(r'[^siu]s$', head) else 'is'} {what}?"
    word, rest = clause.groups()
    if word.startswith(("how", "whe", "why")) and (turned := re.fullmatch(rf"(.+?) ({_AUXILIARY}) (.+)", rest)):
        return f"{word} {turned[2]} {turned[1]} {turned[3]}?"
    return f"{word} {'do ' * rest.startswith('you ')}{rest}?"


def _standing_alone(question: str, first: str, conditional: bool) -> str:
    first = _MARK.sub("", first)
    if points_back(question):
        return with_subject(question, subject_of(first), " ".join(noun_phrases(first)))
    return f"{first} {question}" if conditional or len(question.split()) < 4 else question
