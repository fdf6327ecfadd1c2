"""What judges and writers have in common. One is made for all the runs of a process that name the same model."""

from typing import Any, ClassVar, Self, TypeVar

from orchestrator.model.settings import Settings
from orchestrator.ports.call import Call

T = TypeVar("T")


class Plugin:
    remote: ClassVar[bool] = True
    """It sends what it is shown to a service. It then gets no question with a credential, and keeps to the budget."""
    addresses: tuple[str, ...] = ()
    """Where it sends it. `private: true` refuses a remote one that names none."""

    @classmethod
    async def open(cls, settings: Settings, services: Any) -> Self:
        """Raises `BadInput` for a missing key, and `ServiceError` for a model that is not to be had."""
        return cls()

    async def prepare(self, call: Call) -> None:
        """For a remote one, before a run begins: raises `BadInput` for what only its service can tell."""


def returned(value: T, kind: type[T]) -> T:
    """No type checker has seen somebody else's plug-in, and what it gives goes into the journal."""
    if not isinstance(value, kind):
        raise TypeError(f"it gave {type(value).__name__} where {kind.__name__} is due")
    return value
