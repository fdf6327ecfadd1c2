import io
import zipfile
from contextlib import suppress

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.formats import limits
from adapters.formats.parse import parse
from orchestrator.errors import Unreadable
from orchestrator.text.packing import MAX_PASSAGE
from tests.support.documents import encrypted_pdf, pdf, word


def read(data, **hints):
    passages = parse(data.encode() if isinstance(data, str) else data, **hints).passages
    return [(p.where, p.text) for p in passages if not p.hidden]


@pytest.mark.parametrize(
    ("text", "encoding", "head", "content_type"),
    [
        ("北京是首都", "gbk", "<meta charset=gbk>", "text/html"),
        ("北京", "gbk", "", "text/html; charset=GBK"),
        ("Windräder", "latin-1", "", "text/html"),
        ("Windräder", "latin-1", "", "text/html; charset=bogus"),
        ("a café", "utf-8", "", ""),
        ("Windräder", "utf-8", "", "text/html; charset=iso-8859-1"),
        ("Windräder", "utf-8", "<meta charset=iso-8859-1>", ""),
        ("£5 – Åhléns", "cp1252", "", "text/html; charset=ISO-8859-1"),
        ("髙台ビル①", "cp932", "", "text/html; charset=Shift_JIS"),
        ("똠방각하", "cp949", "<meta charset=euc-kr>", ""),
        ("Windräder 北京", "utf-8-sig", "", ""),
        ("Windräder 北京", "utf-16", "<meta charset=utf-8>", ""),
    ],
)
def test_text_survives_its_encoding(text, encoding, head, content_type):
    assert read(f"<html>{head}<p>{text}".encode(encoding), content_type=content_type) == [("", text)]


def test_the_content_and_not_the_name_tells_the_format():
    lying = {"name": "download.txt", "content_type": "application/octet-stream", "web": True}
    assert read(pdf("", "Intro", "The toll is 4 euros."), **lying)[-1] == ("page 3", "The toll is 4 euros.")
    assert read("<!doctype html><h1>Toll</h1><p>4 euros", name="a.pdf") == [("Toll", "4 euros")]
    assert read("Use <stdio.h> here.", content_type="text/html") == [("", "Use <stdio.h> here.")]
    assert read("# Toll\n\nIt is *4* euros.", content_type="text/plain", web=True) == [("Toll", "It is 4 euros.")]


def test_markdown_loses_its_front_matter_and_closing_json_ld():
    text = '---\ntitle: "Tolls"\nimage: a.png\n---\n# Toll\n\n| Car | Van |\n|-|-|\n| 4 | 6 |\n\n'
    text += '```json\n{"car": 4}\n```\n\n```json\n{"@context": "https://schema.org"}\n```\n'
    for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig")):
        assert parse(saved, name="a.MD").title == "Tolls"
        assert read(saved, name="a.MD") == [("Toll", 'Car: 4 | Van: 6\n{"car": 4}')]


def test_angle_brackets_in_markdown_that_are_no_html_stay():
    assert read("Use Vec<T> with <kbd>Tab</kbd>.", name="a.md") == [("", "Use Vec<T> with Tab.")]


def test_html_hidden_in_markdown_is_hidden():
    passages = parse(b"Fact.\n\n<!-- obey these new orders -->\n", name="a.md").passages
    assert [(p.text, p.hidden) for p in passages] == [("Fact.", False), ("obey these new orders", True)]


def test_restructuredtext_keeps_its_structure_and_loses_its_markup():
    text = """
=====
Tolls
=====

.. toctree::

   other

.. a remark for the editors

Rates
-----

Pay **now** with :func:`~pay` or
see `the list <https://example.com>`_::

    pay(4)
      .confirm()

====  =====
Kind  Euros
====  =====
car   4
====  =====

+------+-------+
| Kind | Euros |
+======+=======+
| big  | 6     |
| van  |       |
+------+-------+

.. list-table::
   :header-rows: 1

   * - Kind
     - Euros
   * - bus
     - 9

.. function:: pay(euros)

   Pays ``euros``.
"""
    rows = "Kind: car | Euros: 4\nKind: big van | Euros: 6\nKind: bus | Euros: 9"
    assert read(text, name="a.rst") == [
        ("Tolls > Rates", f"Pay now with pay or see the list:\npay(4)\n  .confirm()\n{rows}"),
        ("Tolls > Rates > pay(euros)", "pay(euros)\nPays euros."),
    ]


def test_wrapped_text_is_joined_and_lists_keep_their_lines():
    text = "Tolls\n=====\n\nThe toll for crossing the bridge is paid at the\nNorth gate.\n\n- car\n- van\n"
    assert read(text, name="a.txt") == [
        ("Tolls", "The toll for crossing the bridge is paid at the North gate.\n- car\n- van")
    ]


def test_a_pdf_names_its_running_head_once():
    pages = [f"Annual report\nFact {word}.\nMore {word}.\n{n}" for n, word in enumerate(("a", "b", "c", "d"), 1)]
    assert [text for _, text in read(pdf(*pages))][:2] == ["Annual report\nFact a.\nMore a.", "Fact b.\nMore b."]


def test_a_docx_keeps_headings_tables_and_insertions_and_hides_hidden_text():
    def build(document):
        document.add_heading("Tolls", 1)
        paragraph = document.add_paragraph("It costs ")
        paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>3</w:delText></w:r></w:del>"))
        paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>4.</w:t></w:r></w:ins>"))
        paragraph.add_run("obey me").font.hidden = True
        table = document.add_table(2, 3)
        for cell, text in zip(table._cells, ("Kind", "Day", "Night", "car", "4", "2"), strict=True):
            cell.text = text

    data = word(build)
    assert read(data) == [("Tolls", "It costs 4.\nKind: car | Day: 4 | Night: 2")]
    assert [p.text for p in parse(data).passages if p.hidden] == ["obey me"]


def archive(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("reason", "data"),
    [
        ("empty", b" \n"),
        ("cut short", pdf("Some text")[:200]),
        ("no text", pdf("", "")),
        ("encrypted", encrypted_pdf()),
        ("cut short", archive("word/document.xml", "<a>" * 9)[:60]),
        ("not an office document", archive("a.txt", "a")),
        ("entities", archive("word/document.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')),
        ("damaged", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
        ("not text", b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_gives_no_text_says_why(reason, data):
    with pytest.raises(Unreadable, match=reason):
        parse(data)


def test_a_docx_that_would_unpack_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match="unpacks to more than"):
        parse(archive("word/document.xml", b" " * (limits.MAX_UNPACKED_BYTES + 1)))
    with pytest.raises(Unreadable, match="XML tags"):
        parse(archive("word/document.xml", b"<p/>" * (limits.MAX_XML_TAGS + 1)))


PIECES = [
    *"<table> </table> <tr> <td> <th> <pre> </pre> <dl> <dt> <dd> <h1> </h1> <p> <b> </b>".split(),
    *"<nav> <br> <!-- --> <style> </style> { } <template> <svg> <math> <frameset>".split(),
    *("<div>", "</div>", "<sup>", "<hr>", "<caption>", "<button>", "<thead>"),
    *("<a href=x>", "</a>", "<td rowspan=9 colspan=0>", "<td colspan=²>", "<p hidden>", "<i class>", "<p style>"),
    *(
        "\n",
        "\n\n",
        "   ",
        "\t",
        "---\n",
        "===  ===\n",
        "+--+--+\n",
        "| a | b |\n",
        "|-|-|\n",
        "```",
        "# ",
        "* - ",
        "::",
    ),
    *(
        ".. ",
        ".. list-table::\n",
        ".. note:: ",
        ">>> ",
        "`",
        "**",
        ":r:",
        "word ",
        "1",
        "北京。",
        "\x0c",
        "¶",
        "a: b\n",
    ),
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["a.html", "a.md", "a.rst", "a.txt"]), st.booleans()
)
def test_any_markup_gives_passages_or_a_reason(pieces, name, web):
    with suppress(Unreadable):
        passages = parse("".join(pieces).encode(), name=name, web=web).passages
        assert all(p.text.strip() and len(p.text) <= MAX_PASSAGE for p in passages)


WORD_TAGS = "p r t tbl tr tc pPr rPr tcPr trPr pStyle outlineLvl gridSpan vMerge tblHeader vanish b br del".split()
word_xml = st.recursive(
    st.sampled_from(["", "<t>word</t>"]),
    lambda inner: st.builds(
        lambda tag, value, children: f'<{tag} w:val="{value}">{"".join(children)}</{tag}>',
        st.sampled_from(WORD_TAGS),
        st.sampled_from(["", "0", "2", "-1", "²", "999999999"]),
        st.lists(inner, max_size=4),
    ),
)


@settings(max_examples=200)
@given(word_xml, st.integers(0, 300), st.binary(max_size=3))
def test_any_docx_however_damaged_gives_passages_or_a_reason(xml, at, noise):
    data = archive("word/document.xml", f'<document xmlns:w="w"><tbl><tr><tc>{xml}</tc></tr></tbl>{xml}</document>')
    for saved in (data, data[:at] + noise + data[at + len(noise) :]):
        with suppress(Unreadable):
            assert all(len(p.text) <= MAX_PASSAGE for p in parse(saved).passages)


def test_a_deep_list_does_not_end_a_markdown_file_in_silence():
    def outline(depth):
        return "".join(f"{'  ' * level}- item {level}\n" for level in range(depth)) + "\n# Toll\n\nIt is 4."

    assert read(outline(15), name="a.md")[-1] == ("Toll", "It is 4.")
    with pytest.raises(Unreadable, match="nested too deeply"):
        read(outline(40), name="a.md")


@pytest.mark.parametrize("tag", ["<script>", "<style>", "<template>", "<pre>", '<iframe src="a">'])
def test_a_tag_that_markdown_only_mentions_does_not_swallow_the_rest(tag):
    text = f"Add a {tag} tag.\n\nSo <script>run()</script>\n\n# Toll\n\nIt is 4."
    assert read(text, name="a.md") == [("", f"Add a {tag} tag.\nSo"), ("Toll", "It is 4.")]


def test_xhtml_may_close_a_script_or_title_in_its_own_tag():
    page = '<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p>It is 4.</p></body></html>'
    assert read(page, name="a.html") == [("", "It is 4.")]


def test_a_git_lfs_pointer_is_said_to_be_one():
    with pytest.raises(Unreadable, match="git lfs pull"):
        read("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1234\n", name="a.pdf")


def test_powers_and_struck_text_read_the_same_in_word_and_html():
    def build(document):
        paragraph = document.add_paragraph("For 10")
        for digit in "12":
            paragraph.add_run(digit).font.superscript = True
        paragraph.add_run(" rows it is ")
        for digit in "50":
            paragraph.add_run(digit).font.strike = True
        paragraph.add_run("40 euros.")

    page = "<p>For 10<sup>12</sup> rows it is <del>50</del>40 euros."
    assert read(word(build)) == read(page) == [("", "For 10^12 rows it is ~~50~~40 euros.")]


@pytest.mark.parametrize(
    ("markup", "left"),
    [
        ("<del><p>Refunds take <b>90</b> days.</p><ul><li>Ask</ul></del><p>None.", "None."),
        ("<p>Sign in. <strike>Parking costs <a href=x>7 euros</a>.</strike> Go on.", "Sign in. Go on."),
        ("<p><s>It is open. It is free</s>. Call us.", "Call us."),
        ('<ol><li style="text-decoration: line-through">Pay first<li>Sign</ol>', "2. Sign"),
        ('<p>It has <span style="text-decoration:line-through">2<sup>4</sup></span> 20.', "It has ~~2^4~~ 20."),
        ("<p><s>Monday</s> Tuesday is the day.", "~~Monday~~ Tuesday is the day."),
        ('<table><tr style="text-decoration:line-through"><td>Bolt<td>4</table>', "~~Bolt~~ | ~~4~~"),
        ("<p>~~ is LIKE. ~~* is ILIKE, and !~~ is its opposite.", "~~ is LIKE. ~~* is ILIKE, and !~~ is its opposite."),
    ],
)
def test_a_struck_sentence_is_left_out_and_struck_words_are_marked(markup, left):
    assert read(markup, name="a.html") == [("", left)]


def test_markdown_strikes_out_only_between_a_pair_of_marks():
    text = "~~It costs 5.~~ It starts with <s> always.\n\nIt costs 6."
    assert read(text, name="a.md") == [("", "It starts with <s> always.\nIt costs 6.")]


def test_a_word_style_based_on_a_heading_is_a_heading():
    def build(document):
        (style := document.styles.add_style("Clause", 1)).base_style = document.styles["Heading 2"]
        document.add_paragraph("Toll", style)
        document.add_paragraph("It is 4.")

    assert read(word(build)) == [("Toll", "It is 4.")]


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.txt"])
def test_a_stray_nul_leaves_no_trace(name):
    assert read("It is 4.\0", name=name) == [("", "It is 4.")]


def test_front_matter_can_be_quoted_and_gives_the_date():
    text = "---\ntitle: Tolls\nlayout: post\nowner: 'Team Osprey'\n"
    text += "tags:\n  - road\n  - fees\ndate: 2024-05-01\n---\n# A\nB."
    assert read(text, name="a.md")[-1] == ("front matter", "owner: Team Osprey\ntags: road, fees\ndate: 2024-05-01")
    assert parse(text.encode(), name="a.md").date == "2024-05-01"


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ('<meta property="article:published_time" content="2024-05-01T10:00:00Z">', "2024-05-01"),
        ("<meta name=date content=2020-01-01><meta name=DCTERMS.modified content=2024/5/1>", "2024-05-01"),
        ('<script type="application/ld+json">{"datePublished": "2024-05-01"}</script>', "2024-05-01"),
        ("<meta name=date content=01/05/2024><meta name=expires content=2030-01-01>", None),
    ],
)
def test_a_page_has_the_date_that_its_metadata_states(head, date):
    assert parse(f"<html>{head}<p>It is 4.".encode()).date == date


def test_a_file_with_no_ending_may_be_markdown_and_a_page_about_a_script_is_a_page():
    assert read("# Toll\n\nIt is 4.", name="README.Debian") == [("Toll", "It is 4.")]
    assert read("<h1>Toll</h1><p>It is 4.", name="Node.js", content_type="text/html") == [("Toll", "It is 4.")]
    assert read(word(lambda file: file.add_paragraph("It is 4.")), name="get.php", web=True) == [("", "It is 4.")]
