"""What a terminal shows while a run works."""

from typing import TYPE_CHECKING, Self

from rich.console import Console, Group, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.spinner import Spinner
from rich.text import Text

from orchestrator.ports.progress import Unit
from orchestrator.text.wording import count
from research.render.text import one_line

if TYPE_CHECKING:
    from orchestrator.model.events import ActionStarted, Entry

DOING = {
    "search": "searching {by}",
    "rank": "ranking {target}",
    "read": "reading {target}",
    "decide": "deciding on {target}",
    "propose": "thinking of new queries",
    "write": "writing from {target}",
    "outline": "planning the sections",
    "section": "researching {target}",
}
DECISIONS = {
    "answer": "enough",
    "search_more": "not enough",
    "propose_queries": "not enough",
    "answer_from_what_we_have": "not enough, stopping",
}


class LiveView:
    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[amount]}"))
        self._bars = Progress(*columns, TimeRemainingColumn(), console=console)
        self._tasks: dict[str, TaskID] = {}
        self._spinner = Spinner("dots", Text("starting", "dim"))
        self._live = Live(Group(self._bars, self._spinner), console=console, transient=True, redirect_stdout=False)
        self._doing: dict[str, ActionStarted] = {}
        self._round, self._query, self._found, self._read = "", "", 0, 0

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, renderable: RenderableType) -> None:
        """Put something else, such as a batch's bar, in the spinner's place."""
        self._live.update(Group(self._bars, renderable))

    def progress(self, task: str, done: int, total: int | None, unit: Unit = "files") -> None:
        show = decimal if unit == "bytes" else "{:,}".format
        amount = " of ".join(show(n) for n in (done, total) if n is not None) + ("" if unit == "bytes" else f" {unit}")
        if task not in self._tasks:
            self._tasks[task] = self._bars.add_task(one_line(task, 50), total=total, amount=amount)
        self._bars.update(self._tasks[task], completed=done, total=total, amount=amount, visible=done != total)

    def on_event(self, entry: "Entry") -> None:
        from orchestrator.model import events as ev

        match event := entry.event:
            case ev.RoundStarted():
                self._round, self._found, self._read = f"Round {event.round}: ", 0, 0
                self._query = " | ".join(query.text for query in event.queries)
            case ev.ActionStarted():
                self._doing[event.action] = event
            case ev.Outcome():
                self._doing.pop(event.action, None)
                self._read += isinstance(event, ev.PageRead)
            case ev.Screened():
                self._found = len(event.keys)
            case ev.Decided():
                tally = f"{count(self._found, 'result')}, {self._read} read, " if self._query else ""
                summary = f"Round {event.round}: {one_line(self._query, 50)} · {tally}{DECISIONS[event.followed]}"
                self._live.console.print(Text(summary, "dim"))
            case ev.Stopped() | ev.Divided():
                self._round = ""
        if self._doing:
            first, *others = self._doing.values()
            step = DOING[first.step].format(by=first.by, target=first.target)
            line = f"{self._round}{one_line(step, 70)}{f' and {len(others)} more' if others else ''}"
            self._spinner.update(text=Text(line, no_wrap=True, overflow="ellipsis"))
