"""Let calls of the Python API that overlap in time share one toolbox, whichever thread they come from."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from research.config.places import database_path
from research.wiring import Toolbox


@dataclass
class _Shared:
    tools: Toolbox
    users: int = 0


_toolboxes: dict[tuple[asyncio.AbstractEventLoop, Path], _Shared] = {}


@asynccontextmanager
async def shared_toolbox(db: str | os.PathLike[str] | None) -> AsyncIterator[Toolbox]:
    """The last user to leave closes it, so nothing stays open between calls."""
    key = (asyncio.get_running_loop(), database_path(db))
    shared = _toolboxes.setdefault(key, _Shared(Toolbox(key[1])))
    shared.users += 1
    try:
        yield shared.tools
    finally:
        shared.users -= 1
        if not shared.users:
            del _toolboxes[key]
            await shared.tools.__aexit__()
