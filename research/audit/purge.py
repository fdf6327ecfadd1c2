"""Delete runs, and the cached pages that only they used."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import StorageError
from stores.caches.page_cache import PageCache
from stores.database import beside
from stores.journal import Journal
from stores.journal import purge as deleting
from stores.journal.family import with_all_work
from stores.journal.ownership import is_owned
from stores.journal.records import TOOL


@dataclass(frozen=True, slots=True)
class Plan:
    """What a purge removes and what it leaves."""

    ids: list[str]
    in_use: list[str]
    """Left, because a process is working on them."""
    addresses: set[str]
    pages: int
    indexes: dict[Path, str]
    """Each with its folder or site. Left, though no other run used that: they hold its text, and nothing of a run."""
    vectors: Path | None
    """Left with those indexes. Much of a text can be guessed from its vector."""

    @property
    def runs(self) -> list[str]:
        return [name for name in self.ids if not name.startswith(TOOL)]

    @property
    def tool_calls(self) -> list[str]:
        return [name for name in self.ids if name.startswith(TOOL)]


def plan(journal: Journal, run_ids: Sequence[str]) -> Plan:
    """A run that is taken up after this look cannot write again: the journal refuses an event with none before it."""
    from stores.caches.document_index import index_name
    from stores.caches.vector_cache import vectors_file

    families = {run_id: with_all_work(journal, run_id) for run_id in run_ids}
    in_use = {run_id for run_id, names in families.items() if any(is_owned(journal.path, name) for name in names)}
    kept = {name for run_id in in_use for name in families[run_id]}
    ids = list(dict.fromkeys(name for names in families.values() for name in names if name not in kept))
    addresses, folders = deleting.used_only_by(journal, ids)
    names = {folder: beside(journal.path, index_name(folder)) for folder in sorted(folders)}
    indexes = {file: folder for folder, name in names.items() for file in sorted(name.parent.glob(f"{name.stem}*.db"))}
    pages = deleting.count_cached(beside(journal.path, "pages.db"), addresses)
    vectors = vectors_file(beside(journal.path, ""))
    return Plan(ids, sorted(in_use), addresses, pages, indexes, vectors if indexes and vectors.exists() else None)


def carry_out(journal: Journal, planned: Plan) -> None:
    # Pages first: once the runs are gone, nothing says which pages were theirs.
    if planned.addresses:
        with closing(PageCache(beside(journal.path, "pages.db"))) as pages:
            pages.forget(planned.addresses)
    deleting.delete_runs(journal, planned.ids)
    try:
        deleting.finish(journal)
    except StorageError as error:
        raise StorageError(
            f"{error} The runs are deleted, but their text may linger in the file or its log. "
            "Once that is mended, this finishes the job and deletes no more: research purge --older-than 1970-01-02"
        ) from error
