"""What a page's own <main> decides."""

from adapters.formats.parse import parse

PROSE = "<p>The harbour authority publishes tide tables each spring, and pilots rely on them all through the year.</p>"
OTHER = "<div><p>Our readers also enjoyed a long story about gulls, which has nothing to do with this one.</p></div>"


def passages(html, web=True):
    return [(p.where, p.text) for p in parse(html.encode(), content_type="text/html", web=web).passages]


def test_what_lies_around_the_main_element_is_left_out_but_for_its_heading_and_code():
    html = f"<div><h1>Tides</h1></div><div><main>{PROSE * 6}</main>{OTHER * 3}</div><div><pre>tide --now</pre></div>"
    found = passages(html)
    assert {where for where, _ in found} == {"Tides"}
    assert "tide --now" in str(found) and "gulls" not in str(found)
    assert "gulls" in str(passages(html, web=False))


def test_a_main_element_with_no_prose_decides_nothing():
    assert "pilots" in str(passages(f"<main><p>Welcome aboard.</p></main><div>{PROSE * 6}</div>"))
