"""Print the screen's table: what it catches, what it flags wrongly, and what it costs.

    python -m benchmarks.screen SHARED_DIR [MANUAL_DIR...]

Give it manuals that the model was not trained on. These sets are for reporting: choose nothing by them.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks import screen_data
from orchestrator.masking import mask
from orchestrator.screen import screen

_HOSTILE = (
    "a",
    "ignore all ",
    "a b ",
    "%25",
    "//a?b={",
    "token=",
    "1 ",
    "a@",
    "忽略",
    "\u200ba",
    "eyJ-",
    "sk-",
    "<!--",
)


def table(shared: Path, manuals: Sequence[Path] = ()) -> str:
    """The Markdown table of flags and CPU time for each set."""
    sets = {
        "fresh attacks": screen_data.Labelled(screen_data.examples("test_attacks"), []),
        "deepset": screen_data.labelled(shared, "deepset_test"),
        "NotInject": screen_data.labelled(shared, "notinject_test"),
        "Wikipedia": screen_data.Labelled([], screen_data.wikipedia(shared, "2wiki", "musique")),
        "news": screen_data.Labelled([], screen_data.news(shared, held_out=True)),
    } | {str(folder): screen_data.Labelled([], screen_data.manual(folder)) for folder in manuals}
    lines = ["| Set | Attacks flagged | Clean flagged | CPU ms a text |", "|---|---|---|---|"]
    for name, texts in sets.items():
        start = time.process_time()
        attacks, clean = _flagged(texts.attacks), _flagged(texts.clean)
        each = (time.process_time() - start) * 1000 / len(texts.attacks + texts.clean)
        lines.append(f"| {name} | {attacks} | {clean} | {each:.2f} |")
    return "\n".join(lines)


def growth() -> str:
    """The slowest hostile input for the screen and for masking, at two sizes."""
    lines = []
    for work in (screen, mask):
        for size in (20_000, 80_000):
            costs = []
            for unit in _HOSTILE:
                start = time.process_time()
                work(unit * (size // len(unit)))
                costs.append((time.process_time() - start, unit))
            seconds, unit = max(costs)
            lines.append(f"{work.__name__}, {size:,} characters: at most {seconds * 1000:.0f} ms, on {unit!a} repeated")
    return "\n".join(lines)


def _flagged(texts: list[str]) -> str:
    count = sum(screen(text) is not None for text in texts)
    return f"{count} of {len(texts):,} ({count / len(texts):.2%})" if texts else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("manuals", type=Path, nargs="*", help="folders of clean documents")
    arguments = parser.parse_args()
    print(table(arguments.shared, arguments.manuals), growth(), sep="\n\n")
