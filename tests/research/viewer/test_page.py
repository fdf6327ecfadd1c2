"""`show --html` makes one page that can be sent to anyone."""

import html
import re
from pathlib import Path

from research.audit.account import account_of
from research.viewer.timeline import timeline
from stores.journal.records import Records
from tests.support.audited import ask
from tests.support.lighthouse import FACT, page


def test_it_holds_the_answer_the_rounds_and_the_time(recorded, cli, tmp_path):
    assert cli("show", recorded.id, "--html", tmp_path / "run.html").code == 0
    text = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert f"<mark>{FACT}</mark> in Port Ellis" in text
    assert all(words in text for words in ("Round 3", "Where the time went", "attempt 2 failed", "Record verified"))
    assert not re.search(r'<script|\bsrc=|href="/|url\(|@import', text)


def test_it_tells_no_path_of_this_machine_yet_leaves_quotes_alone(cli, tmp_path):
    (folder := tmp_path / "alice smith" / "manuals" / "more").mkdir(parents=True)
    (empty := tmp_path / "alice smith" / "empty").mkdir()
    fact = f"The keys are kept in {Path.home()}/keys at night."
    (folder / "keys.txt").write_text(fact)
    (folder / "broken.pdf").write_text("%PDF-1.4")
    sources = [{"docs": str(root)} for root in (folder.parent, empty)]
    result = ask({"question": "Where are the keys kept at night?", "sources": sources})
    text = cli("show", result.run_id, "--html", "-").out
    assert "alice" not in text and tmp_path.name not in text and "file:" not in text
    assert "manuals/more/keys.txt" in text and f"<mark>{fact}</mark>" in text


def test_a_citation_says_its_title_once_and_a_search_names_its_source(cli, tmp_path):
    (file := tmp_path / "light.md").write_text("# Skerry\n\n## History\n\nThe light was first lit in 1874.")
    result = ask({"question": "When was the light first lit?", "sources": [{"docs": str(file)}]})
    text = cli("show", result.run_id, "--html", "-").out
    assert result.claims[0].citations[0].where == "Skerry > History"
    assert 'Skerry <span class="quiet">· History</span>' in text and "<bdi>docs: When was" in text


def test_code_stays_code_and_only_the_cited_source_is_listed_with_its_date(cli, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.md").write_text("# Lamp\n\nDate: 2024-05-01\n\n## Use\n\nTo light the lamp, run:\n\n```\nlit <now>\n```")
    (docs / "b.md").write_text("# Stores\n\nOil for the lamp comes by boat.")
    result = ask({"question": "What do I run to light the lamp?", "sources": [{"docs": str(docs)}]})
    text = cli("show", result.run_id, "--html", "-").out
    listed = text.partition('<ol class="sources">')[2].partition("</ol>")[0]
    assert "<pre><code>lit &lt;now&gt;</code></pre>" in text
    assert len(result.sources) == 2 and "a.md · 2024-05-01" in listed and "Stores" not in listed


def test_an_address_stays_the_same(server, cli):
    server.routes["/a_(b)"] = page("Light", "The light was first lit in 1874, by the keeper from β 北京.")
    url = f"{server.url}/a_(b)?x=1&y=%2F"
    result = ask({"question": "When was the light first lit?", "sources": [{"urls": url}]})
    text = cli("show", result.run_id, "--html", "-").out
    assert f'href="{html.escape(url)}"' in text and "β 北京" in text


def test_steps_that_ran_side_by_side_count_once(recorded, db):
    records = Records(db)
    account = account_of(recorded.id, records.entries(recorded.id), owned=False)
    records.close()
    drawn = timeline(account)
    bars = [bar for _, bars in drawn.groups for bar in bars]
    assert len(bars) == len(account.steps) and all(0 <= bar.left < bar.left + bar.width <= 100.01 for bar in bars)
    assert dict(drawn.totals)["read"] < sum(step.seconds for step in account.steps if step.started.step == "read")
    assert sum(seconds for _, seconds in drawn.totals) <= account.state.seconds + 1e-9
