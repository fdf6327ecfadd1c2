"""The quote check: of all that a writer hands in, only what its quotes bear out reaches the user."""

import re
from collections.abc import Mapping, Sequence

from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.quoting.model_text import clean
from orchestrator.quoting.quotes import locate, says_something
from orchestrator.text.numerals import lacking
from orchestrator.text.terms import keywords, words


def check(
    draft: Draft,
    evidence: Sequence[Evidence],
    *,
    choices: Sequence[str] = (),
    trusted: bool = False,
    question: str = "",
) -> Draft:
    """The draft less all that fails. Each quote that stays is in its passage's own characters.

    `trusted` is for a writer that has no words of its own: its quotes are looked up, and its text is left alone.
    `question` only tells a real name such as P1 from the name of a passage.
    """
    passages = {item.id: item.text for item in evidence}
    known = " ".join((question, *passages.values()))
    upheld: dict[str, DraftClaim] = {}
    fallen: list[str] = []
    overstated: list[str] = []
    rejected = 0
    for claim in draft.claims:
        found = [_true_quote(quote, passages, trusted) for quote in claim.quotes]
        rejected += found.count(None)
        quotes = tuple(quote for quote in found if quote)
        text = claim.text if trusted else clean(claim.text, _joined(quotes), known)
        if not quotes or not text:
            fallen.append(claim.text)
            continue
        # Small models repeat themselves; the same claim again can only add quotes.
        first = upheld.get(text, claim.model_copy(update={"text": text, "quotes": ()}))
        upheld[text] = first.model_copy(update={"quotes": tuple(dict.fromkeys(first.quotes + quotes))})
    for text, claim in upheld.items():
        if not trusted and claim.kind == "stated" and lacking(text, _joined(claim.quotes)):
            upheld[text] = claim.model_copy(update={"kind": "inferred"})
            overstated.append(text)

    quotes = tuple(quote for claim in upheld.values() for quote in claim.quotes)
    quoted = _joined(quotes)
    short = (draft.short_answer or "") if upheld else ""
    if choices:
        short = _chosen(short, choices)
    elif not trusted:
        short = clean(short, quoted, known)
    support = "\n".join((quoted, *(text for text in upheld if text not in overstated)))
    cited = "\n".join((support, *{passages[quote.evidence] for quote in quotes}))
    invented = not trusted and not choices and (lacking(short, cited) or _new_names(short, f"{cited}\n{question}"))
    from_failed_claims = lacking(short, support) - lacking(short, "\n".join(fallen + overstated))
    if invented or from_failed_claims or _rests_on("\n".join(fallen), short, "\n".join((quoted, *upheld))):
        short = ""

    gaps = [gap if trusted else clean(gap, "", known) for gap in draft.gaps]
    return Draft(
        short_answer=short or None,
        claims=tuple(upheld.values()),
        gaps=tuple(gap for gap in dict.fromkeys((*gaps, _dropped(len(fallen)))) if gap),
        rejected_quotes=rejected,
        model=draft.model,
    )


def _true_quote(quote: Quote, passages: Mapping[str, str], trusted: bool) -> Quote | None:
    passage = passages.get(quote.evidence, "")
    if not (place := locate(quote.text, passage)):
        return None
    text = passage[slice(*place)]
    if trusted or says_something(text) or text == passage.strip():
        return Quote(evidence=quote.evidence, text=text)
    return None


def _joined(quotes: Sequence[Quote]) -> str:
    return "\n".join(quote.text for quote in quotes)


def _chosen(answer: str, choices: Sequence[str]) -> str:
    """The choice that the answer is, in the user's spelling."""

    def loosely(text: str) -> str:
        return " ".join(text.casefold().split()).strip("\"'“”‘’*.。! ")

    same = (choice for choice in choices if loosely(choice) == loosely(answer))
    return answer if answer in choices else next(same, "") if answer else ""


def _new_names(answer: str, support: str) -> set[str]:
    """The first word is passed over, since its capital may only be that of "Yes" or "Roughly"."""
    names = (word for word in re.findall(r"(?<=[^.!?:;] )\w+", answer) if word[0].isupper())
    return set(keywords(" ".join(names))) - set(words(support))


def _rests_on(fallen: str, answer: str, support: str) -> bool:
    """Whether the answer has a name that only fallen claims hold, or has from them every word that any claim holds."""
    held = set(words(support))
    # Numbers can be written in several ways, so they are compared elsewhere.
    orphans = {word for word in keywords(answer) if word not in held and not word.isdigit()} & set(words(fallen))
    names = keywords(" ".join(word for word in answer.split() if not word.islower()))
    return bool(orphans) and (held.isdisjoint(keywords(answer)) or not orphans.isdisjoint(names))


def _dropped(count: int) -> str:
    if count == 1:
        return "1 claim was dropped: no quote from the sources supports it."
    return f"{count} claims were dropped: no quote from the sources supports them." if count else ""
