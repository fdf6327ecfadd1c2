import re

from rich.console import Console

from research.batch.bar import Bar
from research.batch.row_states import RowStates


def test_the_bar_shows_rate_time_left_statuses_and_cost():
    states, console = RowStates(1200), Console(width=120)
    bar = Bar(states)
    states.statuses.update(answered=1000, thin=5, pending=195)
    states.usd = 1.5
    with console.capture() as shown:
        console.print(bar)
    assert re.search(r"1,005 of 1,200 rows · [\d,.]+ a second · 0:00:\d\d left", shown.get())
    assert "1,000 answered, 5 thin, 195 pending · $1.50" in shown.get()
