"""From a folder and a table of questions to the cells of a grid, each of them a run over one file."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adapters.sources.docs.folder import Folder
from adapters.sources.docs.options import DocsOptions, is_site
from adapters.sources.docs.patterns import Patterns, checked, literal
from adapters.sources.docs.source import DocsSource
from orchestrator.errors import BadInput, Unreadable
from orchestrator.model.settings import Settings, SourceSpec
from orchestrator.ports.index import IndexReport
from orchestrator.text.wording import count
from research.batch.forms import DELIMITED
from research.batch.forms.cells import name_key, plain, text_of
from research.batch.forms.table import MAX_COLUMNS, MAX_ROWS
from research.batch.job import Job
from research.batch.loading import Tell, load
from research.batch.output import Output
from research.batch.previous import Previous
from research.batch.rows import Row, Rows, key_of
from research.config.places import user_path
from research.config.question_file import Layer
from research.grid.cells import UNREADABLE
from research.grid.output import GridOutput
from research.runs import without_credentials
from research.wiring import Toolbox
from stores.journal.batches import BatchStore


@dataclass(frozen=True)
class GridJob(Job):
    docs: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    unread: dict[str, str] = field(default_factory=dict)
    """Filled in with the rows: the files that could not be read, each with the reason."""

    def stored(self) -> dict[str, Any]:
        docs = self.docs and str(user_path(self.docs).absolute())
        return super().stored() | {"docs": docs, "include": self.include, "exclude": self.exclude}

    def named(self, row: Row) -> tuple[str, str]:
        return text_of(row.cells["id"]), text_of(row.cells["document"])

    async def rows(self, tools: Toolbox, tell: Tell) -> Rows:
        if self.previous and self.out.suffix.lower() in DELIMITED:
            raise BadInput("--previous needs an --out that holds the evidence: an .xlsx or a .jsonl.")
        questions, base, delimiter = self._questions(tell)
        spec = base.sources[0]
        options = DocsOptions.model_validate(spec.given)
        folder = Folder(Path(options.target), Patterns(options.include, options.exclude))
        names = self._documents(folder, tools.path)
        if len(names) * len(questions) > MAX_ROWS:
            raise BadInput(f"{len(names):,} files by {len(questions):,} questions are over {MAX_ROWS:,} cells.")
        if folder.passed_over:
            kinds = ", ".join(f"{kind} ({number:,})" for kind, number in folder.passed_over.most_common(8))
            tell(f"Passed over in {folder.root.name}: {kinds}.")

        source = tools.source(spec)
        assert isinstance(source, DocsSource)
        self.unread.update(_unread(await source.refresh(tools.lone_call(base)), names))
        rows = Rows(str(self.inputs[0]), base)
        rows.asking, rows.delimiter = ("document",), delimiter
        for name in names:
            alone = {"sources": (_narrowed(spec, name),)}
            digest = "" if name in self.unread else self._digest(folder, name)
            problem = f"{UNREADABLE}: {self.unread[name].rstrip('.')}." if name in self.unread else ""
            for question in questions:
                own, place = question.own | alone, f"{name}, {question.place}"
                # By the file's content and not the question's id: an edit is asked anew, and renumbering costs nothing.
                key = "" if problem else key_of(digest, without_credentials(base.model_copy(update=own))[0])
                rows.add(Row(place, "", {"document": name, **question.cells}, own, key, problem))
        return rows

    def output(self, path: Path, store: BatchStore, rows: Rows, previous: Previous | None) -> Output:
        return GridOutput(path, store, rows, previous)

    def _questions(self, tell: Tell) -> tuple[list[Row], Settings, str]:
        """With their settings, and the delimiter for a CSV. Each has one cell: its id, or else its number."""
        layers = self.layers()
        if self.docs is not None:
            layers.append(Layer({"sources": [{"docs": self.docs, "include": self.include, "exclude": self.exclude}]}))
        elif self.include or self.exclude:
            raise BadInput("--include and --exclude go with --docs.")
        if self.inputs[0].is_dir():
            raise BadInput(f"{self.inputs[0]} is a folder. Name the table of questions, and the folder with --docs.")
        questions: list[Row] = []
        with closing(load(self.inputs, layers, tell, encoding=self.encoding, sheet=self.sheet)) as table:
            if table.count >= MAX_COLUMNS:
                raise BadInput(f"{table.name} has {table.count:,} questions; a grid takes {MAX_COLUMNS - 1} at most.")
            for number, row in enumerate(table, 1):
                if row.problem:  # it would spoil a whole column
                    raise BadInput(row.problem)
                ids = [plain(cell) for name, cell in row.cells.items() if row.id and name_key(name) == "id"]
                given = ids[0] if ids else None if table.has_ids else number
                questions.append(Row(row.place, row.id, {"id": given}, row.own))
        first, *others = table.base.sources
        if others or first.kind != "docs" or is_site(first.target) or any("sources" in q.own for q in questions):
            raise BadInput("A grid asks the files of one folder. Name it with --docs.")
        return questions, table.base, ";" if table.delimiter == ";" else ","

    def _documents(self, folder: Folder, db: Path) -> list[str]:
        """The grid's own files may lie in the folder, and are none."""
        top = folder.root if folder.root.is_dir() else folder.root.parent
        own = {path.expanduser().resolve() for path in (*self.inputs, self.out, self.config, self.previous) if path}
        paths = (file.path for file in folder.files() if not str(top / file.path).startswith(f"{db}."))
        names = sorted((path for path in paths if top / path not in own), key=lambda path: (path.casefold(), path))
        if not names:
            others = count(folder.passed_over.total(), "other")
            raise BadInput(f"{folder.root} holds no file to ask ({others} passed over; `research index` says why).")
        return names

    def _digest(self, folder: Folder, name: str) -> str:
        try:
            with folder.open(name) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except Unreadable as error:
            self.unread[name] = str(error)
            return ""


def _narrowed(spec: SourceSpec, name: str) -> SourceSpec:
    """The folder's own patterns are left out, so that changing them runs no cell again."""
    options = {key: value for key, value in spec.options.items() if key not in ("include", "exclude")}
    return spec.model_copy(update={"options": options | {"include": [f"/{literal(name)}"]}})


def _unread(report: IndexReport, names: Sequence[str]) -> dict[str, str]:
    skipped = {item.path: item.reason for item in report.skipped if not item.line}
    alike = Counter(name.lower() for name in names)
    unread = {}
    for name in names:
        try:
            checked((f"/{literal(name)}",))
        except ValueError:
            unread[name] = "its name cannot be told from a pattern; rename it"
        if alike[name.lower()] > 1:
            unread[name] = "another file has its name but for letter case; rename one"
        if name in skipped:
            unread[name] = skipped[name]
    return unread
