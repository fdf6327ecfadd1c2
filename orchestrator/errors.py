"""Every failure that has a message for the user. Anything else that is raised is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager

OVER_CAP = "the next call might pass the batch's --max-usd"
"""Why a run pauses that only its batch may continue, as nothing else knows the cap."""


class ResearchError(Exception):
    """A failure with a plain message. The command prints it and exits 1."""


class BadInput(ResearchError):
    """The question, a file or an argument is wrong. The command exits 2."""


class StorageError(ResearchError):
    """The database is full, locked, corrupt or of a newer format."""


class RunBusy(ResearchError):
    """Another process owns the run."""


class ServiceError(ResearchError):
    """A search engine, judge or model server failed, after the HTTP layer's retries."""


class KeyRejected(ServiceError):
    """The service wants other credentials, or more credit. Asking again cannot help until the user acts."""


class BadReply(ServiceError):
    """The service answered, but not with anything usable."""


class StoodAside(ServiceError):
    """A model is too slow for this, or may not be shown it. The keyless path does the step, and the answer says why."""


class BudgetSpent(ResearchError):
    """The next call would pass the run's budget, so it was not made."""


class Unreadable(ResearchError):
    """A page or file gave no text. The message is the reason alone, without the address."""

    def __init__(self, reason: str, *, may_pass: bool = False, keep_snippet: bool = True, gone: bool = False) -> None:
        super().__init__(reason)
        self.may_pass = may_pass
        """A second attempt might succeed: a timeout, a 5xx, a dropped connection."""
        self.keep_snippet = keep_snippet
        """False when not even the snippet may be used: `ai-input=no`, or a redirect to a banned address."""
        self.gone = gone
        """Its source says that it does not exist: HTTP 404 or 410, a deleted file or wiki page."""


@contextmanager
def explained(
    what: str, kind: type[ResearchError] = ResearchError, but: type[Exception] = ResearchError
) -> Iterator[None]:
    """Around a plug-in's code: whatever it raises that has no message for the user gets one, which starts so.

    The caller has a better message for `but`.
    """
    try:
        yield
    except (ResearchError, but):
        raise
    except (Exception, SystemExit) as error:
        from orchestrator.masking import mask_credentials

        raise kind(f"{what}: {type(error).__name__}: {mask_credentials(str(error)[:2000])}") from error
