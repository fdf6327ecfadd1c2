"""One HTML page, with no script and nothing to fetch."""

from html import escape

from orchestrator.model.result import RunResult
from research.render.files.parsing import WebLinksOnly, to_hand_on
from research.render.text import one_line

_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>{style}</style>
</head>
<body dir="auto">
{body}</body>
</html>
"""
_STYLE = """
:root { color-scheme: light dark }
body { font: 17px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 3rem auto; padding: 0 1rem }
p, li { overflow-wrap: break-word }
h1, h2 { line-height: 1.2; break-after: avoid }
h2 { margin-top: 2.2rem; padding-bottom: .3rem; border-bottom: 1px solid #8885 }
blockquote { margin: 1rem 0; padding: 0 1rem; border-inline-start: 3px solid #8887 }
pre { padding: .7rem 1rem; background: #8882; overflow-x: auto; font-size: .85em }
table { border-collapse: collapse; margin: 1rem 0 }
thead:not(:has(th:not(:empty))) { display: none }
th, td { border: 1px solid #8887; padding: .35rem .7rem; text-align: start; vertical-align: top }
"""


def content(result: RunResult) -> bytes:
    body = WebLinksOnly().render(to_hand_on(result))
    return _PAGE.format(title=escape(one_line(result.question, 120)), style=_STYLE, body=body).encode()
