"""Answer a question from the web, Agentized sites or a folder, with every quote checked.

    >>> result = research.run("When does SQLite checkpoint the WAL?", sources=[{"docs": "manuals"}])
    >>> result.short_answer, result.claims[0].citations[0].quote

The names in `__all__` are the public API; the modules of this package are not. They load on first use, so that the
command starts quickly.
"""

from orchestrator.version import __version__

TYPE_CHECKING = False  # not typing's: until this module has loaded, Ctrl-C prints a traceback
if TYPE_CHECKING:
    from orchestrator.errors import BadInput, ResearchError, RunBusy, StorageError
    from orchestrator.model.events import Entry
    from orchestrator.model.result import Citation, Claim, ReportSection, RunResult, RunUsage, Source
    from research.api import areport, aresume, arun, report, resume, run, to_markdown

__all__ = [
    "BadInput",
    "Citation",
    "Claim",
    "Entry",
    "ReportSection",
    "ResearchError",
    "RunBusy",
    "RunResult",
    "RunUsage",
    "Source",
    "StorageError",
    "__version__",
    "areport",
    "aresume",
    "arun",
    "report",
    "resume",
    "run",
    "to_markdown",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module 'research' has no attribute '{name}'")
        homes = dict.fromkeys(("BadInput", "ResearchError", "RunBusy", "StorageError"), "orchestrator.errors")
        home = (homes | {"Entry": "orchestrator.model.events"}).get(name, "orchestrator.model.result")
        return getattr(import_module("research.api" if name.islower() else home), name)

    def __dir__() -> list[str]:
        return __all__
