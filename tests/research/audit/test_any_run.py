"""However a run went (failures, flags, crashes, pauses, in any order), it verifies, and can be told and shown."""

from contextlib import closing

from orchestrator.model import events as ev
from research.audit.account import account_of
from research.audit.account_lines import account_lines
from research.audit.verify import Verifier
from research.audit.withholding import withheld
from research.viewer.pages import run_page
from stores.journal.records import Records
from stores.journal.tables import write_entries
from tests.orchestrator.test_machine_properties import play


def as_recorded(events):
    for event in events:
        yield event
        if isinstance(event, ev.ActionStarted) and event.step != "read":
            yield ev.RequestSent(action=event.action, service=event.by, method="POST", url="https://service.example/")


def test_no_honest_run_fails_or_shows_a_flagged_address(tmp_path):
    for seed in range(60):
        run = play(seed)
        entries = [
            ev.Entry("r", seq, "2026-01-15T00:00:00.000Z", seq / 100, event)
            for seq, event in enumerate(as_recorded(run.events), 1)
        ]
        with closing(Records(tmp_path / "none.db")) as records, closing(Verifier(records)) as verifier:
            write_entries(records.db, entries)
            assert verifier.verify("r").problems == [], seed
            told = str(list(account_lines(account_of("r", withheld(entries), owned=False), flagged=False)))
            shown = told + run_page(records, "r", alone=True)
        assert [flag.url for flag in run.state.banned.values() if flag.url in shown] == [], seed
