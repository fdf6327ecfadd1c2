"""What turns text into vectors, and where those of a collection's passages are kept."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from orchestrator.ports.call import Call

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float32]"
"""Its direction stands for a text's meaning. Its length says nothing."""


class Embedder(Protocol):
    name: str
    """Vectors are kept under it, so it changes whenever they would."""

    async def embed(self, texts: Sequence[str], call: Call) -> list[Vector]:
        """Raises `ServiceError`. With no texts, it only gets ready."""


class Vectors(Protocol):
    """One model's, for one index. Methods block, may be called from any thread, and may raise `IndexLost`."""

    def left(self) -> int:
        """About how many passages cannot yet be found by meaning."""

    def missing(self, limit: int) -> list[str]:
        """Take up the vectors that are at hand, and give some texts that have none. With none left, all is done."""

    def keep(self, texts: Sequence[str], vectors: Sequence[Vector]) -> None:
        """All in one commit."""

    def nearest(self, vector: Vector) -> list[int]:
        """The numbers of the closest passages, closest first, for `Index.search`."""
