"""Live progress on stderr, when that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from orchestrator.ports.progress import Progress, silent

if TYPE_CHECKING:
    from research.cli.live import LiveView


@contextmanager
def live_view() -> Iterator["LiveView | None"]:
    from orchestrator import log

    if not sys.stderr.isatty() or log.wanted():
        yield None
        return
    from research.cli.live import LiveView

    with LiveView() as view:
        yield view


@contextmanager
def bars() -> Iterator[Progress]:
    with live_view() as view:
        yield view.progress if view else silent
