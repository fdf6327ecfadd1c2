"""A batch on many machines. docs/temporal.md is the manual.

    submitter --starts--> part 0 --go--> part 1 --go--> …      `part`: up to 1,000 rows, the cost cap, the breaker
                            |
                           row, row, …                         `row`: the same `Runner` as on one machine
                            |      \\
                       activities   payloads --read by--> submitter
                       (the same adapters)                     `payloads`: a run's events, in pieces that fit

Only this package imports `temporalio`, which is an extra.
"""

from importlib.util import find_spec

from orchestrator.errors import BadInput


def require_extra() -> None:
    if not find_spec("temporalio"):
        raise BadInput("Temporal needs an extra. In the project's folder, run: pip install '.[temporal]'")
