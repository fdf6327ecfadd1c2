"""Runs that were asked for in a page. A form gives only the question: sources and keys come from the config."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from orchestrator import log
from orchestrator.errors import BadInput, ResearchError
from orchestrator.masking import mask_credentials
from orchestrator.model.settings import Settings
from orchestrator.ports.progress import Unit

MAX_AT_ONCE = 4
MAX_WAITING = 50


@dataclass(slots=True)
class Asked:
    """It is kept here until its run ends, since the journal knows nothing of indexing, waiting or a failed start."""

    settings: Settings
    report: bool
    waiting: bool = True
    error: str = ""

    @property
    def question(self) -> str:
        return mask_credentials(self.settings.question)


class Asker:
    """Its methods belong to the server's event loop. Any thread may read its fields."""

    def __init__(self, journal: Path, config: Settings) -> None:
        from research.wiring import Toolbox

        self.config, self._tools = config, Toolbox(journal, self._progress)
        self.asked: dict[str, Asked] = {}
        self.preparing: dict[str, tuple[int, int | None, Unit]] = {}
        """Indexing and downloads under way: how much is done, of how much."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)

    def may_follow(self, earlier: Settings) -> bool:
        """A follow-up takes over its parent's evidence, which must be from these sources and may go where they go."""
        return earlier.sources == self.config.sources and self.config.private >= earlier.private

    def start(self, question: str, *, follow: str = "", report: bool = False) -> str:
        """Gives the run's id. The same again while it is under way is a second click, and starts nothing."""
        from research import runs
        from research.config.question_file import Layer, settle

        if not question:
            raise BadInput("Type a question first.")
        if follow and not self.may_follow(self._settings_of(follow)):
            raise BadInput("That run had other sources than this viewer's config, or was private.")
        own = {"question": question, "follow": follow or None, "outline": self.config.outline if report else ()}
        settings = settle([Layer(self.config.model_dump() | own)])
        for run_id, asked in self.asked.items():
            if not asked.error and (asked.settings, asked.report) == (settings, report):
                return run_id
        if len(self._tasks) >= MAX_WAITING:
            raise BadInput(
                f"{MAX_WAITING} questions are under way, which is the limit. Ask again when some have ended."
            )
        self.asked[run_id := runs.new_run_id()] = Asked(settings, report)
        self._tasks.add(task := asyncio.create_task(self._answer(run_id)))
        task.add_done_callback(self._tasks.discard)
        return run_id

    async def aclose(self) -> None:
        """What is unfinished stays in the journal, for `research resume`."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._tools.__aexit__()

    def _settings_of(self, run: str) -> Settings:
        from research.runs import load_state

        return load_state(self._tools, self._tools.journal.find(run)).settings

    async def _answer(self, run_id: str) -> None:
        from research import runs

        asked = self.asked[run_id]
        try:
            async with self._slots:
                asked.waiting = False
                await runs.start(self._tools, asked.settings, run_id=run_id, report=asked.report)
        except Exception as error:
            asked.error = mask_credentials(str(error) if isinstance(error, ResearchError) else repr(error))
            log.warning("run_failed", run_id=run_id, error=asked.error)
        else:
            del self.asked[run_id]

    def _progress(self, task: str, done: int, total: int | None, unit: Unit = "files") -> None:
        others = {name: state for name, state in self.preparing.items() if name != task}
        self.preparing = others if total is not None and done >= total else others | {task: (done, total, unit)}
