"""What a terminal shows while a batch works."""

import datetime
import time

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from research.batch.row_states import RowStates


class Bar:
    """It reads the states each time that it is drawn."""

    def __init__(self, states: RowStates) -> None:
        self._states = states
        self._began, self._ended_before = time.monotonic(), states.ended

    def __rich__(self) -> RenderableType:
        states = self._states
        ended, askable = states.ended, states.rows - states.statuses["invalid"]
        figures = f"{ended:,} of {askable:,} rows"
        if ended > self._ended_before:
            rate = (ended - self._ended_before) / max(time.monotonic() - self._began, 0.001)
            pace = f"{rate:,.1f} a second" if rate >= 1 else f"{60 * rate:.1f} a minute"
            figures += f" · {pace} · {datetime.timedelta(seconds=round((askable - ended) / rate))} left"
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(askable or 1, ended, width=24), Text(figures))
        return Group(line, Text(str(states), "dim"))
