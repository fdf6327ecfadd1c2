"""Whether a sentence is understood when it is quoted alone. The forms are English."""

import re

_LEANS_BACK = re.compile(
    r"\(|(?:Th(?:is|at|ese|ose|ey|us|en|erefore)|It(?! is \w+ (?:\w+ )?(?:to|that)\b)|Its|Such|But|And|So|However|Also"
    r"|Otherwise|Instead|Yes|No(?=[,.])|Okay|Now|Here|See|Note|Either way|Hence|Furthermore|Moreover|Nevertheless"
    r"|Likewise|Again|Both|Once|Another|Each(?= has| is)|(?!Normal|Usual|Typical|General)\w+ly(?=,)|What follows"
    r"|The (?:other|same|first|second|third|last|latter|former|rest)|For (?:more|example|instance)|Suppose|Let|Warning"
    r"|Of course|As you|Until now|(?:New|Changed) in|In (?:the (?:first|last)|here|other|addition|contrast|particular"
    r"|order to do))\b"
)
_POINTS_AWAY = re.compile(
    r"\b(?:(?:Section|Chapter|Table|Figure|Example|Appendix) [A-Z\d]|(?:above|below|following|previous|here|see|saw"
    r"|(?:this|that|the) (?:last|next)|th(?:is|e) (?:document|chapter|section|appendix|article|example))\b)",
    re.IGNORECASE,
)
_OF_ITSELF = re.compile(r"Th(?:is|e) (?:document|article|page) ")


def leans_back(text: str) -> bool:
    """It opens with a word that needs what came before."""
    return bool(_LEANS_BACK.match(text))


def points_away(text: str) -> bool:
    """It speaks of another place in its document."""
    return bool(_POINTS_AWAY.search(text))


def is_preamble(text: str) -> bool:
    """It is about its document, and not about that document's subject."""
    return bool(_OF_ITSELF.match(text))
