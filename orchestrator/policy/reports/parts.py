"""A question that asks several things, and whether one search has covered them all. The forms are English."""

import re
from itertools import permutations

from orchestrator.model.family import Topic
from orchestrator.model.state import State
from orchestrator.model.values import Evidence
from orchestrator.text.names import phrase, stems_at
from orchestrator.text.phrases import PERSON, noun_phrases, points_back, subject_of, with_subject
from orchestrator.text.terms import coverage, keywords, stems, terms

MAX_PARTS = 6
_LONGEST = 400
"""A longer text is somebody's story, with questions in it that do not stand alone."""
_COVERED = 0.7
_ASPECT = (
    r"(?P<end> (?:on|in terms of|in their|in|regarding|as to|with regard to|when it comes to|for) (?P<aspect>.+))?"
)
_COMPARISONS = tuple(
    re.compile(rf"(?i){form}")
    for form in (
        r"how (?:do|does|did) (?P<aspect>.+?) (?:differ|compare|vary) (?:between|across) (?P<subjects>.+ and .+)",
        rf"how (?:do|does|did) (?P<subjects>.+ and .+?) (?:differ|compare){_ASPECT}",
        rf"how (?:do|does|did) (?P<subjects>.+? (?:differ from|compare (?:to|with)) .+?){_ASPECT}",
        rf"what(?: is|['’]s| are) the differences? between (?P<subjects>.+? and .+?){_ASPECT}",
        rf"compare (?P<subjects>.+? (?:and|with|to) .+?){_ASPECT}",
    )
)
_BETWEEN = re.compile(r"(?i),? and |, | differ from | compare (?:to|with) | with | to ")
_ARTICLE = re.compile(r"(?i)^(?:the|an?|their) ")
# "the price of Acme and Globex", but not "Bank of Acme and Globex"; and "Acme's and Globex's price".
_ASPECT_FIRST = re.compile(
    r"(?P<aspect>(?:[Tt]he )?(?!the )(?:[a-z]|[A-Z]{2})\S*(?: \S+){0,6}?) (?:of|for|in|at) (?P<subjects>.+)"
)
_OWNERS = re.compile(r"(?P<subjects>.+['’]s) (?P<aspect>.+)")
_NEXT_QUESTION = re.compile(r"(?<=\?) +(?:[Aa]nd )?|,? and (?=(?:wh(?:at|en|ere|ich|o|y)|how) )")
_OPENS = re.compile(r"(?i)(?:wh(?:at|en|ere|ich|o|y)|how) ")


def parts_of(question: str, read: str = "") -> list[Topic]:
    """None, or two and more. `read` is text on the subject, which shows how things are named."""
    text = " ".join(question.split())
    found = (_compared(text, phrase(read)) or _in_a_row(text)) if len(text) <= _LONGEST else []
    return found if 2 <= len(found) <= MAX_PARTS else []


def parts_in(state: State) -> list[Topic]:
    return parts_of(state.question, " ".join(map(_in_place, state.evidence)))


def _in_place(piece: Evidence) -> str:
    return f"{piece.title} {piece.where} {piece.text}"


def need_sections(state: State) -> bool:
    """After the first round, unless that was judged enough and what the writer would use bears on every part."""
    settings, lineage = state.settings, state.frozen.lineage
    if len(state.rounds) != 1 or settings.max_rounds == 1 or settings.choices or settings.queries or state.spent:
        return False
    if (lineage and lineage.relation == "section") or not (parts := parts_in(state)):
        return False
    this = state.round
    if not this.decided or this.decided.followed != "answer":
        return True
    # A model writes from many passages. Quotes with no model are sure to hold only the best one.
    marked = [span.evidence for span in this.verdicts[-1].verdict.spans]
    used = [piece for name in marked for piece in state.evidence if piece.id == name] or state.evidence[:1]
    if state.frozen.writer != "extractive":
        used = state.evidence[:8]
    elif parts[0].subject:  # a passage that names both may be about anything, and those after the first more so
        used = used[:1]
    elif any(stems(other.question).issuperset(terms(part.question)) for part, other in permutations(parts, 2)):
        return True  # no word shows that the part is answered
    return not all(any(_covers(part, piece) for piece in used) for part in parts)


def _covers(part: Topic, piece: Evidence) -> bool:
    held = stems_at(piece.url, piece.title, piece.where, piece.text)
    asked = dict.fromkeys(terms(f"{part.subject} {part.aspect}" if part.subject else part.question), 1.0)
    is_named = held.issuperset(terms(part.subject)) and (
        " " not in part.subject or phrase(part.subject) in phrase(_in_place(piece))
    )
    return is_named and held.issuperset(terms(part.aspect)[:1]) and coverage(asked, held) >= _COVERED


def _compared(question: str, read: str) -> list[Topic]:
    found = next(filter(None, (form.fullmatch(question.rstrip("?. ")) for form in _COMPARISONS)), None)
    if not found:
        return []
    named, aspect, end = _BETWEEN.split(found["subjects"]), found["aspect"] or "", found.groupdict().get("end") or ""
    if shared := _with_one_aspect(found["subjects"]):
        named, aspect = shared
    elif aspect[:1].isdigit():  # "in 2023" says when, and not what
        aspect = ""
    else:
        end = ""
    if " " in _ARTICLE.sub("", named[-1]):  # "peer and trust authentication"
        in_full = [f"{each} {named[-1].rpartition(' ')[2]}" for each in named]
        named = [full if phrase(_ARTICLE.sub("", full)) in read else n for n, full in zip(named, in_full, strict=True)]
    subjects = [_ARTICLE.sub("", each) for each in named]
    if not all(map(keywords, subjects)):
        return []
    if not aspect:
        return [
            Topic(heading=subject, question=f"What is {typed}{end}?", subject=subject)
            for subject, typed in zip(subjects, named, strict=True)
        ]
    return [
        Topic(
            heading=f"{subject}: {each}",
            question=f"What is the {each} of {subject}{end}?",
            subject=subject,
            aspect=each,
        )
        for subject in subjects
        for each in (_ARTICLE.sub("", part) for part in re.split(r",? and |, ", aspect))
    ]


def _with_one_aspect(compared: str) -> tuple[list[str], str] | None:
    """The subjects and the aspect, where that is named among them and holds for all."""
    if found := _ASPECT_FIRST.fullmatch(compared):
        again = rf"(?i)^(?:that|those|(?:the )?{re.escape(_ARTICLE.sub('', found['aspect']))})? ?(?:of|for|in|at) "
        subjects = [re.sub(again, "", each) for each in _BETWEEN.split(found["subjects"])]
        if subjects[1:] and not any(map(_ASPECT_FIRST.fullmatch, subjects[1:])):
            return subjects, found["aspect"]
    if found := _OWNERS.fullmatch(compared):
        owner = rf"(?:['’]s(?: {re.escape(found['aspect'])})?)$"
        subjects = [re.sub(owner, "", each) for each in _BETWEEN.split(found["subjects"])]
        if subjects[1:] and not any(map(_OWNERS.fullmatch, subjects)):
            return subjects, found["aspect"]
    return None


def _in_a_row(text: str) -> list[Topic]:
    """Not where a part leans on the answer to another: rounds follow such a chain, and sections run side by side."""
    asked = [f"{part[:1].upper()}{part[1:].rstrip('?')}?" for part in _NEXT_QUESTION.split(text) if part]
    if not text.endswith("?") or not all(_OPENS.match(part) and keywords(part) for part in asked):
        return []
    if any(PERSON.search(part) or len(part.split()) < 3 for part in asked):
        return []
    subject, about = subject_of(asked[0]), " ".join(noun_phrases(asked[0]))
    if any(map(points_back, asked[1:])) and re.match(r"(?i)(?:who|which|where)\b", asked[0]):
        return []
    return [
        Topic(heading=part, question=with_subject(part, subject, about) if n else part) for n, part in enumerate(asked)
    ]
