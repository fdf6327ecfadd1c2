"""What left the machine, as text, JSON or CSV. Rows are written as they are read, so memory stays flat."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, TextIO
from urllib.parse import urlsplit

from orchestrator.errors import BadInput
from research.audit.damage import DamagedRun, naming_damage
from research.audit.phrases import spelled_out
from research.audit.withholding import WITHHELD, Withholder
from research.render.cells import text_cell
from research.render.text import one_line
from stores.journal.records import Records, Request


def host_named(given: str) -> str:
    """People paste addresses and write wildcards. The journal holds a host as it was sent, in ASCII."""
    try:
        bare = f"[{given}]" if given.count(":") > 1 and "[" not in given and "//" not in given else given.strip()
        host = (urlsplit(bare if "//" in bare else f"//{bare}").hostname or "").lstrip("*.").rstrip(".")
        host = host.encode("idna").decode()
    except ValueError:
        host = ""
    if not host:
        raise BadInput(f"--host cannot be '{given}'. Give a name such as example.com.")
    return host


def without_flagged(requests: Iterable[Request], records: Records, damaged: dict[str, DamagedRun]) -> Iterator[Request]:
    """A judge must be sent a text before it can flag it, so bodies hold flagged text too.

    Where that cannot be told, the run joins `damaged`, and all that it sent is withheld.
    """

    @lru_cache(maxsize=1024)  # the runs of a batch interleave
    def withholder(run_id: str) -> Withholder | None:
        try:
            with naming_damage(records, run_id):
                return Withholder(records.entries(run_id)) if records.may_have_sent_flagged(run_id) else None
        except DamagedRun as error:
            damaged[run_id] = error
            return None

    for request in map(_as_text, requests):
        if found := withholder(request.run_id):
            request = replace(request, url=found.address(request.url), body=found.body(request.body))
        elif request.run_id in damaged:
            request = replace(request, url=WITHHELD, body=request.body and WITHHELD)
        yield request


def _as_text(request: Request) -> Request:
    """SQLite keeps whatever is put in a column by hand."""
    odd: dict[str, Any] = {n: repr(v) for n in Request.__slots__ if isinstance(v := getattr(request, n), bytes)}
    return replace(request, **odd) if odd else request


def write_text(requests: Iterable[Request], out: TextIO) -> int:
    """Gives how many there were."""
    number = 0
    for number, request in enumerate(requests, 1):  # noqa: B007
        head = (request.at, request.run_id, request.service, request.method, spelled_out(request.url))
        out.write("  ".join(map(one_line, head)) + "\n")
        out.writelines(f"    {line}\n" for line in spelled_out(request.body).splitlines())
    return number


def write_json(requests: Iterable[Request], out: TextIO) -> None:
    out.write("[")
    for number, request in enumerate(requests):
        row = json.dumps({name: getattr(request, name) for name in Request.__slots__})  # ASCII, so inert
        out.write(f"{',' if number else ''}\n  {row}")
    out.write("\n]\n")


def write_csv(requests: Iterable[Request], out: TextIO, line_end: str = "\r\n") -> int:
    """Gives how many there were."""
    writer, number = csv.writer(out, lineterminator=line_end), 0
    writer.writerow(Request.__slots__)
    for number, request in enumerate(requests, 1):  # noqa: B007
        writer.writerow(text_cell(spelled_out(str(getattr(request, name)))) for name in Request.__slots__)
    return number
