"""A round on `source_batches`. A page is cleared for reading only if every source's copy of it was."""

from orchestrator.policy.rules import MAX_RESULTS
from orchestrator.text.wording import count
from research.skills.jev_format import JevRound
from research.skills.jev_merge import Group, Merge, SourceReport


class SelectedGroup(Group):
    """Its `url` is that of its best variant, as given."""

    selected_ids: tuple[str, ...]


class GroupedRound(SourceReport, JevRound):
    selected_groups: tuple[SelectedGroup, ...]
    """The reading list."""
    withheld_variant_ids: tuple[str, ...]
    unread_variant_ids: tuple[str, ...]


def grouped(played: JevRound, merged: Merge) -> GroupedRound:
    """`played` is the ordinary round on all the variants."""
    urls = {variant.id: variant.url for variant in merged.screening_results}
    unread = tuple(urls)[MAX_RESULTS:]
    doubted = {*played.dropped_injection_ids, *played.unjudged_ids, *played.clipped_ids, *unread}
    cleared = {
        name: group
        for group in merged.groups
        if played.screening == "jev+local" and doubted.isdisjoint(group.variant_ids)
        for name in group.variant_ids
    }
    selected = tuple(name for name in played.selected_ids if name in cleared)
    by_group: dict[Group, list[str]] = {}
    for name in selected:
        by_group.setdefault(cleared[name], []).append(name)
    fields = dict(played) | merged.model_dump(include=set(SourceReport.model_fields))
    if lost := len(played.selected_ids) - len(selected):
        note = f"Took {count(lost, 'result')} out of selected_ids, as Jev did not clear every copy of the page whole"
        fields |= {"status": "partial", "decision": "unknown", "sufficient": None, "sufficiency": None}
        fields |= {"selected_ids": selected, "notes": (*played.notes, note)}
    return GroupedRound(
        **fields,
        selected_groups=tuple(
            SelectedGroup(**dict(group) | {"url": urls[names[0]]}, selected_ids=tuple(names))
            for group, names in by_group.items()
        ),
        withheld_variant_ids=tuple(name for name in urls if name not in cleared),
        unread_variant_ids=unread,
    )
