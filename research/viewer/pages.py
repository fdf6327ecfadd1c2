"""Fill the templates. Every value is escaped and made inert on its way in, so no template has to remember to."""

import base64
import hashlib
import time
from contextlib import closing
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from orchestrator.text.wording import count
from orchestrator.version import __version__
from research.audit import phrases
from research.audit.continuing import cause_of
from research.audit.damage import naming_damage
from research.audit.times import clock, duration
from research.audit.verify import CANNOT_PROVE, Proof, Verifier
from research.audit.verify.lines import findings
from research.render import text as page
from research.render.contents import comparison
from research.render.layout import pieces
from research.render.text import inert, is_bare_quote
from research.viewer.marking import blocks, direction
from research.viewer.places import web_place
from research.viewer.shown_run import shown_run
from research.viewer.timeline import timeline
from stores.journal.batch_listing import ENDED
from stores.journal.records import Records

EXPORTS = {"docx": "Word", "md": "Markdown", "bib": "BibTeX"}
LONGEST = {"reviewer": 100, "short_answer": 500, "answer": 20_000, "note": 4_000}
"""The fields of a review, in characters."""


@cache
def asset(name: str) -> str:
    return (files("research.viewer") / "assets" / name).read_text(encoding="utf-8")


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def run_page(records: Records, run_id: str, *, flagged: bool = False, alone: bool = False, **told: object) -> str:
    """A page that stands `alone` has its styles inside it, no script, and none of this machine's paths."""
    with naming_damage(records, run_id):
        run = shown_run(records, run_id, flagged=flagged, alone=alone)
        account, now, proof = run.account, 0.0, None
        if account.status == "running":
            last = datetime.fromisoformat(account.entries[-1].at).timestamp()
            now = account.state.seconds + max(time.time() - last, 0)
        else:
            proof = proof_of(records, run_id)
        values = {"run": run, "proof": proof, "timeline": timeline(account, now), "flagged": flagged, "now": now}
        return render("run.html", **values, **told, **(_inline_styles() if alone else {}))


def proof_of(records: Records, run_id: str) -> Proof:
    with closing(Verifier(records)) as verifier:
        return verifier.verify(run_id)


def _inline_styles() -> dict[str, object]:
    styles = asset("style.css")
    digest = base64.b64encode(hashlib.sha256(styles.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'none'"
    return {"alone": True, "styles": Markup(styles), "policy": policy}


def _shown(value: object) -> object:
    return value if isinstance(value, Markup) or not isinstance(value, str) else inert(value)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("research.viewer"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(clock=clock, duration=duration, count=count, dir=direction, grouped="{:,}".format)
    templates.tests.update(web=lambda url: url.lower().startswith(("http://", "https://")), bare=is_bare_quote)
    templates.globals.update(say=phrases, findings=findings, cause_of=cause_of, version=__version__)
    templates.globals.update(alone=False, token="", asker=None, failure="", EXPORTS=EXPORTS, LONGEST=LONGEST)
    templates.globals.update(blocks=blocks, comparison=comparison, ENDED=ENDED, web_place=web_place)
    templates.globals.update(page=page, pieces=pieces, CANNOT_PROVE=CANNOT_PROVE)
    return templates
