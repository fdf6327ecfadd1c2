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
from research.audit.account import account_of
from research.audit.citing import cited
from research.audit.times import clock, duration
from research.audit.verify import CANNOT_PROVE, Verifier
from research.audit.verify.lines import findings
from research.audit.withholding import withheld
from research.render import text as page
from research.render.layout import pieces
from research.render.text import inert, is_bare_quote
from research.viewer.paths import without_paths
from research.viewer.timeline import timeline
from stores.journal.ownership import is_owned
from stores.journal.records import Records


@cache
def asset(name: str) -> str:
    return (files("research.viewer") / "assets" / name).read_text(encoding="utf-8")


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def run_page(records: Records, run_id: str, *, flagged: bool = False, alone: bool = False) -> str:
    """A page that stands `alone` has its styles inside it, no script, and none of this machine's paths."""
    owned = is_owned(records.path, run_id)
    entries = records.entries(run_id) if flagged else withheld(records.entries(run_id))
    account = account_of(run_id, without_paths(entries, records.path) if alone and entries else entries, owned=owned)
    now, proof = 0.0, None
    if account.status == "running":
        now = account.state.seconds + max(time.time() - datetime.fromisoformat(entries[-1].at).timestamp(), 0)
    else:
        with closing(Verifier(records)) as verifier:
            proof = verifier.verify(run_id)
    values = {"account": account, "proof": proof, "timeline": timeline(account, now), "flagged": flagged, "now": now}
    return render("run.html", **values, **(_inline_styles() if alone else {}))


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
    templates.filters.update(clock=clock, duration=duration, count=count)
    templates.tests.update(web=lambda url: url.lower().startswith(("http://", "https://")), bare=is_bare_quote)
    templates.globals.update(say=phrases, cited=cited, findings=findings, alone=False, version=__version__)
    templates.globals.update(page=page, pieces=pieces, CANNOT_PROVE=CANNOT_PROVE)
    return templates
