"""What an answer says of the documents that were not searched, or not whole. `research index` has the full list."""

from collections.abc import Sequence

from adapters.formats.limits import NO_TEXT, PICTURED
from orchestrator.ports.index import IndexReport, Skipped, by_reason
from orchestrator.text.passages import shorten

_NAMED = 2


def gaps(report: IndexReport, name: str) -> str:
    # A manual's contents and index pages hide no answer, and would be named under every one.
    skipped = [item for item in report.skipped if item.reason != NO_TEXT or not report.documents]
    # Most reports have figures. Those are named under the answers that rest on that report.
    partly = [item for item in report.partly_read if not item.reason.endswith(PICTURED)]
    lists = (("Not searched", skipped), ("Searched in part", partly))
    return " ".join([*report.notes, *(_sentence(label, items, name) for label, items in lists if items)])


def _sentence(label: str, items: Sequence[Skipped], name: str) -> str:
    first_reasons = {item.place: item for item in reversed(items)}
    groups = by_reason([*reversed(first_reasons.values())])
    named = [
        f"{first.place}{f' and {len(others):,} more' if others else ''} ({shorten(first.reason, 250).rstrip('.')})"
        for first, *others in groups[:_NAMED]
    ]
    rest = sum(map(len, groups[_NAMED:]))
    more = f", and {rest:,} more that `research index` lists" if rest else ""
    return f"{label}{'' if items[0].path == name else f' in {name}'}: {', '.join(named)}{more}."
