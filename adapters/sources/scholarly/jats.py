"""An article in JATS XML, renamed into HTML, whose reader already knows lists and tables."""

from adapters.sources.scholarly.records import xml_of
from orchestrator.errors import Unreadable

_AS_HTML = {
    **{name: name for name in "p table thead tbody tfoot tr th td sub sup".split()},
    **dict.fromkeys("abstract body sec fig table-wrap table-wrap-foot caption boxed-text app".split(), "div"),
    "list": "ul",
    "list-item": "li",
    "def-list": "dl",
    "term": "dt",
    "def": "dd",
    "break": "br",
    "preformat": "pre",
    "code": "pre",
    "disp-quote": "blockquote",
}


def as_html(data: bytes) -> bytes:
    """Its abstract, body, tables and appendices. References would match any question on its subject."""
    from lxml import etree

    article = xml_of(data)
    if article.find(".//body") is None:
        raise Unreadable("its XML holds no body")
    etree.strip_elements(article, "sub-article", "ref-list", "object-id", "tex-math", with_tail=False)
    etree.strip_tags(article, etree.Comment, etree.ProcessingInstruction)
    page = etree.Element("body")
    for part in article.xpath("//abstract | //body | //floats-group | //app"):
        if part.tag == "abstract" and part.find("title") is None:
            part.insert(0, etree.fromstring("<title>Abstract</title>"))
        for element in part.iter(etree.Element):
            depth = sum(above.tag in ("sec", "abstract", "app") for above in element.iterancestors())
            heading = element.tag == "title" and element.getparent().tag != "caption"
            element.set("as", f"h{min(depth + 1, 6)}" if heading else _AS_HTML.get(element.tag, "span"))
        page.append(part)
    for element in page.iterdescendants(etree.Element):
        element.tag = element.get("as", "span")
        for name in set(element.attrib) - {"colspan", "rowspan"}:
            del element.attrib[name]
    html: bytes = etree.tostring(page, method="html", encoding="utf-8")
    return html
