"""`research audit`."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.errors import BadInput
from orchestrator.text.wording import count
from research.cli.common import DbOption, JsonOption, print_json, tell

if TYPE_CHECKING:
    from research.audit.damage import DamagedRun
    from stores.journal.records import Records, Request

app = typer.Typer()


@app.command()
def audit(
    run: Annotated[str | None, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Prove that the record holds together; with no RUN, every run's.")
    ] = False,
    digest: Annotated[
        str | None, typer.Option(metavar="HEX", help="With --verify: a digest of this run that you kept earlier.")
    ] = None,
    requests: Annotated[bool, typer.Option("--requests", help="List what left the machine, with bodies.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Only requests since an age (7d) or a date (2026-03-31).")
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only requests to this host and its subdomains.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the requests as CSV; - is standard output.")
    ] = None,
    reviews: Annotated[bool, typer.Option("--reviews", help="List reviews; with no RUN, every run's.")] = False,
    flagged: Annotated[bool, typer.Option("--flagged", help="Show flagged text, as plain text.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell how an answer came about, round by round. --json gives the events."""
    from research.config.places import database_path
    from stores.journal.records import Records

    requests = requests or any(option is not None for option in (since, host, csv))
    verify = verify or digest is not None
    if verify and requests:
        raise BadInput("Give --verify or --requests, not both.")
    if reviews and (verify or requests):
        raise BadInput("Give --reviews without --verify and --requests.")
    if csv and as_json:
        raise BadInput("Give --csv or --json, not both.")
    if run is None and not verify and not requests and not reviews:
        raise BadInput("Name a run (`research runs` lists them), or give --verify or --requests for all runs.")
    with closing(Records(database_path(db))) as records:
        if verify:
            raise typer.Exit(0 if _verify(records, run, digest, as_json) else 1)
        if requests:
            _requests(records, run, since, host, csv, flagged, as_json)
        elif reviews:
            _reviews(records, run, as_json)
        else:
            _account(records, records.find(run or ""), flagged, as_json)


def _account(records: "Records", run_id: str, flagged: bool, as_json: bool) -> None:
    from research.audit.account import account_of
    from research.audit.account_lines import account_lines
    from research.audit.continuing import command_for
    from research.audit.damage import naming_damage
    from research.audit.lines import show
    from research.audit.withholding import withheld
    from stores.journal.ownership import is_owned
    from stores.journal.reviews import reviews_of

    owned = is_owned(records.path, run_id)
    with naming_damage(records, run_id):
        entries = records.entries(run_id) if flagged else withheld(records.entries(run_id))
        if as_json:
            print_json([entry.as_dict() for entry in entries])
            return
        account, reviews = account_of(run_id, entries, owned=owned), reviews_of(records, run_id)
        lines = list(account_lines(account, flagged=flagged, reviews=reviews, command=command_for(records, run_id)))
    show(lines)


def _reviews(records: "Records", run: str | None, as_json: bool) -> None:
    from research.audit import phrases
    from research.audit.lines import Line, show
    from stores.journal.reviews import all_reviews, reviews_of

    found = all_reviews(records) if run is None else reviews_of(records, records.find(run))
    if as_json:
        print_json(found)
    elif found:
        show(Line(phrases.review(review), label=f"{review.run_id}  ") for review in found)
    else:
        tell("No review is recorded. `research serve` is the place to make one.")


def _verify(records: "Records", run: str | None, digest: str | None, as_json: bool) -> bool:
    from dataclasses import asdict

    from research.audit.lines import Line, show
    from research.audit.verify import CANNOT_PROVE, Verifier
    from research.audit.verify.lines import caveat_lines, proof_lines
    from stores.journal.records import TOOL

    if not records.path.exists():
        raise BadInput(f"There is no database at {records.path}.")
    if digest is not None and (run is None or not re.fullmatch("[0-9a-f]{16,64}", digest := digest.strip().lower())):
        raise BadInput("--digest needs a RUN, and at least the first 16 characters of a digest that --verify printed.")
    names = records.ids() if run is None else [records.find_any(run)]
    proofs, failed = [], 0
    with closing(Verifier(records)) as verifier:
        for name in names:
            proof = verifier.verify(name, digest or "")
            failed += not proof.verified
            if as_json:
                proofs.append(asdict(proof))
            elif run is not None or not proof.verified:
                show(proof_lines(proof))
            else:
                show([Line(proof.digest, label=f"ok  {name}  ")])
    if as_json:
        found = {"verified": not failed, "runs": proofs} if run is None else proofs[0]
        print_json(found | {"cannot_prove": CANNOT_PROVE})
        return not failed
    if run is None:
        tools = sum(name.startswith(TOOL) for name in names)
        what = count(len(names) - tools, "run") + (f" and {count(tools, 'tool call')}" if tools else "")
        verdict = f"{failed:,} FAILED" if failed else "all verified"
        show([Line(), Line(f"Checked {what}: {verdict}.", tone="bad" if failed else "good"), Line()])
    show(caveat_lines())
    return not failed


def _requests(
    records: "Records",
    run: str | None,
    since: str | None,
    host: str | None,
    csv: Path | None,
    flagged: bool,
    as_json: bool,
) -> None:
    from research.audit import requests
    from research.audit.files import replacing
    from research.audit.times import moment
    from stores.journal.family import with_all_work

    names = [""] if run is None else with_all_work(records, records.find_any(run))
    after = "" if since is None else moment(since, "--since", m_is_minutes=True)
    to = "" if host is None else requests.host_named(host)
    found: Iterator[Request] = (sent for name in names for sent in records.requests(run_id=name, since=after, host=to))
    damaged: dict[str, DamagedRun] = {}
    found = found if flagged else requests.without_flagged(found, records, damaged)
    if not records.path.exists():
        tell(f"There is no database at {records.path}.")
    if as_json:
        requests.write_json(found, sys.stdout)
    elif csv == Path("-"):
        requests.write_csv(found, sys.stdout, line_end="\n")
    elif csv:
        # Without the mark, Excel reads UTF-8 as its local code page.
        with replacing(csv, records.path, encoding="utf-8-sig") as out:
            written = requests.write_csv(found, out)
        tell(f"Wrote {count(written, 'request')} to {csv}.")
    elif not requests.write_text(found, sys.stdout):
        tell("No request matches." if since or host else "No request is recorded.")
    for error in damaged.values():
        tell(f"Error: {error}\nIts addresses and bodies are withheld, since they may be flagged. --flagged shows them.")
    if damaged:
        raise typer.Exit(1)
