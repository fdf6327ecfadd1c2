"""The quote check: of all that a writer hands in, only what its quotes bear out reaches the user."""

import re
from collections.abc import Mapping, Sequence

from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.policy.extent import whole_sentences
from orchestrator.quoting import clashes, pointing
from orchestrator.quoting.model_text import clean, links
from orchestrator.quoting.quotes import locate, says_something
from orchestrator.quoting.support import Grounds, Weigh, no_model, standing
from orchestrator.text.names import file_words
from orchestrator.text.negation import is_negated
from orchestrator.text.numerals import lacking
from orchestrator.text.terms import sentences, stems, terms, words

ONLY_INFERRED = "The answer is the writer's inference: no source states it."
_VERDICTS = "yes no ja nein oui non sí si sim não nee да нет 是 否"
_HEDGES = "about approximately around roughly every each per"


def check(
    draft: Draft,
    evidence: Sequence[Evidence],
    *,
    choices: Sequence[str] = (),
    trusted: bool = False,
    question: str = "",
    weigh: Weigh = no_model,
    keyless: Draft | None = None,
) -> Draft:
    """The draft less all that fails. Each quote that stays is in its passage's own characters.

    `trusted` is for a writer that has no words of its own: its quotes are looked up, and its text is left alone.
    `keyless` is what the reader would get without this writer.
    """
    pieces = {item.id: item for item in evidence}
    known = " ".join((question, *(item.text for item in evidence)))
    upheld: dict[str, DraftClaim] = {}
    fallen: list[DraftClaim] = []
    overstated: list[str] = []
    rejected = 0
    for claim in draft.claims:
        quotes, refused = _true_quotes(claim, pieces, question, trusted)
        rejected += refused
        text = claim.text if trusted else clean(claim.text, _joined(quotes), known)
        kind = claim.kind if quotes and text and not (keyless and _brings_a_link(quotes, keyless, question)) else None
        if kind and not trusted:
            kind = standing(text, kind, _grounds(quotes, pieces, question), weigh)
        if not kind:
            fallen.append(claim)
            continue
        overstated += [text] * (kind != claim.kind)
        # Small models repeat themselves; the same claim again can only add quotes.
        first = upheld.get(text, DraftClaim(text=text, kind=kind))
        upheld[text] = first.model_copy(update={"quotes": tuple(dict.fromkeys(first.quotes + quotes))})

    claims = tuple(upheld.values())
    led_with_fallen = not trusted and bool(fallen) and fallen[0] is draft.claims[0]
    none_as_stated = bool(overstated) and all(claim.kind == "inferred" for claim in claims)
    if none_as_stated or (led_with_fallen and not _still_answer(claims, fallen[0], question)):
        claims, fallen = (), [*fallen, *claims]
    short = (draft.short_answer or "") if claims else ""
    if choices:
        short = "" if led_with_fallen else _chosen(short, choices)
    elif short and not trusted:
        quotes = tuple(quote for claim in claims for quote in claim.quotes)
        short = clean(short, _joined(quotes), known)
        said = "\n".join(claim.text for claim in claims if claim.text not in overstated)
        short = short if _borne_out(short, said, _grounds(quotes, pieces, question), not led_with_fallen) else ""

    only_inferred = bool(claims) and all(claim.kind == "inferred" for claim in claims)
    gaps = [gap if trusted else clean(gap, "", known) for gap in draft.gaps]
    gaps += [_dropped(len(fallen)), ONLY_INFERRED * only_inferred]
    return Draft(
        short_answer=short or None,
        claims=claims,
        gaps=tuple(gap for gap in dict.fromkeys(gaps) if gap),
        rejected_quotes=rejected,
        dropped_claims=len(fallen),
        only_inferred=only_inferred,
        model=draft.model,
    )


def _true_quotes(
    claim: DraftClaim, pieces: Mapping[str, Evidence], question: str, trusted: bool
) -> tuple[tuple[Quote, ...], int]:
    """With how many were refused. A quote with no text only points at its passage."""
    known = [quote for quote in claim.quotes if quote.evidence in pieces]
    pointed = {quote.evidence: pieces[quote.evidence] for quote in known if not quote.text and not trusted}
    written = [_located(quote, pieces[quote.evidence].text, trusted) for quote in known if quote.text or trusted]
    found = pointing.bearing_out(claim.text, pointed, question)
    refused = len(claim.quotes) - len(known) + written.count(None) + (0 if found else len(pointed))
    return (*filter(None, written), *found), refused


def _located(quote: Quote, passage: str, trusted: bool) -> Quote | None:
    if not (place := locate(quote.text, passage) or (not trusted and pointing.mended(quote.text, passage))):
        return None
    text = passage[slice(*place)]
    enough = trusted or says_something(text) or text == passage.strip()
    return Quote(evidence=quote.evidence, text=text) if enough else None


def _grounds(quotes: Sequence[Quote], pieces: Mapping[str, Evidence], question: str) -> Grounds:
    def sentences_of(quote: Quote) -> str:
        """A quote may stop short of a "not"."""
        passage = pieces[quote.evidence].text
        start = passage.index(quote.text)
        return passage[slice(*whole_sentences(passage, (start, start + len(quote.text))))]

    cited = [pieces[name] for name in dict.fromkeys(quote.evidence for quote in quotes)]
    headings = (part for piece in cited for part in (piece.title, *piece.where.split(" > ")))
    return Grounds(
        quoted="\n".join(dict.fromkeys(map(sentences_of, quotes))),
        about=", ".join(filter(None, dict.fromkeys(headings))),
        passages="\n".join(f"{piece.text}\n{file_words(piece.url)}" for piece in cited),
        question=question,
    )


def _brings_a_link(quotes: Sequence[Quote], keyless: Draft, question: str) -> bool:
    """A model that obeys a planted order can cite the order itself, and so put its link before the reader.

    A link may come in if the keyless answer has it too, or if its sentence holds half of the question's words.
    """
    shown = links(" ".join([question, *(_joined(claim.quotes) for claim in keyless.claims)]))
    text, asked = _joined(quotes), terms(question)
    parts = (text[start:end] for start, end in sentences(text))
    return any(links(part) - shown and 2 * sum(term in stems(part) for term in asked) < len(asked) for part in parts)


def _still_answer(claims: Sequence[DraftClaim], led: DraftClaim, question: str) -> bool:
    """When the direct answer falls, true remarks on something else must not pass for it."""
    rest = stems(" ".join(f"{claim.text} {_joined(claim.quotes)}" for claim in claims))
    asked = [term for term in terms(question) if term in stems(led.text)]
    return 2 * sum(term in rest for term in asked) > len(asked) or not asked


def _borne_out(short: str, said: str, grounds: Grounds, may_judge: bool) -> bool:
    """A short answer cites nothing, so it may only repeat what the standing claims and their quotes say."""
    if (first := re.match(r"\W*(\w+)(?:[,.:;!，。] ?|$)", short)) and first[1].lower() in _VERDICTS.split():
        short = short[first.end() :]
        if not may_judge or not words(short):
            return may_judge
    support = f"{said}\n{grounds.quoted}"
    # Numbers can be written in several ways, so they are compared on their own.
    wanted = [term for term in terms(short) if not lacking(term, "")]
    return (
        stems(f"{support} {grounds.about} {grounds.question} {_HEDGES}").issuperset(wanted)
        and not lacking(short, support)
        and (not stems(support).isdisjoint(wanted) or bool(lacking(short, "")))
        and (not is_negated(short) or any(map(is_negated, clashes.clauses(support))))
        and not clashes.wrong_figure(short, said or support, "", "", worked_out=False)
    )


def _joined(quotes: Sequence[Quote]) -> str:
    return "\n".join(quote.text for quote in quotes)


def _chosen(answer: str, choices: Sequence[str]) -> str:
    """The choice that the answer is, in the user's spelling."""

    def loosely(text: str) -> str:
        return " ".join(text.casefold().split()).strip("\"'“”‘’*.。! ")

    same = (choice for choice in choices if loosely(choice) == loosely(answer))
    return answer if answer in choices else next(same, "") if answer else ""


def _dropped(count: int) -> str:
    if count == 1:
        return "1 claim was dropped: no quote from the sources supports it."
    return f"{count} claims were dropped: no quote from the sources supports them." if count else ""
