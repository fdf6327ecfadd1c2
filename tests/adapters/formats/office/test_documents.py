import datetime

import docx
import pytest

from adapters.formats.office.numerals import numeral
from adapters.formats.parse import parse
from orchestrator.errors import Unreadable
from tests.support.office import lines, open_document, packed, read, saved, word_xml


def val(tag, value):
    return f'<w:{tag} w:val="{value}"/>'


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def item(text, depth=0, number=1, more=""):
    return f"<w:p><w:pPr><w:numPr>{val('ilvl', depth)}{val('numId', number)}</w:numPr>{more}</w:pPr>{run(text)}</w:p>"


def level(depth, form, text, more=""):
    return f'<w:lvl w:ilvl="{depth}">{val("start", 1)}{val("numFmt", form)}{val("lvlText", text)}{more}</w:lvl>'


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "upperRoman", "Article %1")
    + level(1, "decimal", "%1.%2", "<w:isLgl/>" + val("pStyle", "Clause"))
    + level(2, "lowerLetter", "(%3)")
    + level(3, "bullet", "•")
    + f'</w:abstractNum><w:num w:numId="1">{val("abstractNumId", 0)}</w:num>'
    + f'<w:num w:numId="2">{val("abstractNumId", 0)}</w:num><w:num w:numId="3">{val("abstractNumId", 0)}'
    + f'<w:lvlOverride w:ilvl="0">{val("startOverride", 9)}</w:lvlOverride></w:num>'
)


def test_word_numbers_are_counted_as_word_counts_them():
    styles = f'<w:style w:styleId="Clause"><w:pPr><w:numPr>{val("numId", 1)}</w:numPr></w:pPr></w:style>'
    body = [
        *(item("a"), item("b", 1), item("c", 2), item("d", 2), item("e", 3)),
        item("", 1, more="<w:rPr><w:del/></w:rPr>"),
        f"<w:p><w:pPr>{val('pStyle', 'Clause')}</w:pPr>{run('f')}</w:p>",
        *(item("g", 2), item("h", 0, 2), item("i", 1), item("j", 0, 3), item("k", 0, 3), item("no list", 0, 0)),
    ]
    found = lines(word_xml("".join(body), numbering=NUMBERING, styles=styles), kinds=["item"])
    assert "|".join(found) == (
        "Article I a|1.1 b|  (a) c|  (b) d|  • e|1.2 f|  (a) g|Article II h|2.1 i|Article IX j|Article X k"
    )


@pytest.mark.parametrize(
    ("number", "form", "text"),
    [(28, "upperLetter", "BB"), (14, "lowerRoman", "xiv"), (22, "ordinal", "22nd"), (21, "chineseCounting", "二十一")],
)
def test_numerals(number, form, text):
    assert numeral(number, form) == text


def math(tag, **parts):
    return f"<w:{tag}>{''.join(f'<w:{name}>{run(text)}</w:{name}>' for name, text in parts.items())}</w:{tag}>"


UP = val("vertAlign", "superscript")


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<w:r><w:ffData><w:checkBox>{val('default', 0)}<w:checked/></w:checkBox></w:ffData></w:r>", "☒"),
        (f"<w:r><w:ffData><w:checkBox>{val('default', 1)}{val('checked', 0)}</w:checkBox></w:ffData></w:r>", "☐"),
        (
            f"<w:r><w:ffData><w:ddList>{val('result', 1)}{val('listEntry', 'a')}{val('listEntry', 'b')}"
            "</w:ddList></w:ffData></w:r>",
            "b",
        ),
        (f"<w:sdt><w:sdtPr><w:checkbox>{val('checked', 1)}</w:checkbox></w:sdtPr>{run('þ')}</w:sdt>", "☒"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Wingdings" w:char="00A8"/></w:r>', "☑☐"),
        (run("£ 5 mW", '<w:rFonts w:ascii="Symbol"/>'), "≤ 5 µΩ"),
        (f"<w:oMath>{run('1')}{math('f', num='1', den='2')}</w:oMath>", "1 1/2"),
        (f"<w:oMath>{math('f', num='a+b', den='2c')}{run('=')}{math('rad', e='x')}</w:oMath>", "(a+b)/(2c)=√x"),
        (f"<w:oMath>{math('sSup', e='x', sup='2')}{run('y')}</w:oMath>", "x^2 y"),
        (run("5 m") + run("2", UP) + run(" on the 1") + run("st", UP), "5 m² on the 1st"),
        (run("costs 40.") + run("3", UP), "costs 40.^3"),
    ],
)
def test_word_text_reads_as_it_is_shown(xml, text):
    assert lines(word_xml(f"<w:p>{xml}</w:p>")) == [text]


def test_a_document_has_its_own_date_and_never_its_template_s():
    document = docx.Document()
    assert read(saved(document)).date is None
    document.core_properties.modified = datetime.datetime(2025, 4, 9, tzinfo=datetime.UTC)
    assert str(read(saved(document)).date) == "2025-04-09"


def test_a_page_header_is_read_once_and_a_table_of_one_column_as_running_text():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Form HR-12, second edition"
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 3"
    frame = document.add_table(1, 1).cell(0, 0)
    frame.add_paragraph("Leave", "Heading 1")
    frame.add_paragraph("Ask first.")
    assert [(p.where, p.text) for p in parse(saved(document)).passages] == [
        ("Leave", "Ask first."),
        ("Page header and footer", "Form HR-12, second edition"),
    ]


def test_notes_do_not_give_a_document_its_title():
    document = parse(word_xml(f"<w:p>{run('Pay.')}</w:p>", footnotes=f"<w:p>{run('In euros.')}</w:p>"))
    assert (document.title, document.passages[1].where) == ("", "Footnotes")


def test_a_page_that_word_takes_in_on_opening_is_read():
    parts = {
        "word/document.xml": '<document xmlns:r="r"><altChunk r:id="1"/></document>',
        "word/_rels/document.xml.rels": '<links><link Id="1" Target="/page.html"/></links>',
        "page.html": "<p>The toll is 4.</p>",
    }
    assert lines(packed(parts)) == ["The toll is 4."]
    assert "inside it went unread" in read(packed(parts | {"page.html": packed(parts)})).notes[0]


def test_odt_keeps_headings_numbers_and_notes_and_hides_hidden_text():
    styles = (
        '<style:style style:name="H"><style:text-properties text:display="none"/></style:style>'
        '<text:list-style style:name="L"><text:level text:level="1" style:num-format="1" text:start-value="4"/>'
        '<text:level text:level="2" style:num-format="a" text:display-levels="2" style:num-suffix=")"/>'
        "</text:list-style>"
    )
    body = (
        "<text:tracked-changes><text:p>Gone</text:p></text:tracked-changes>"
        '<text:h text:outline-level="1">Money</text:h>'
        '<text:list text:style-name="L"><text:list-item><text:p>Pay<text:s/>72<text:note><text:note-citation>1'
        "</text:note-citation><text:note-body><text:p>In euros.</text:p></text:note-body></text:note>"
        '<text:span text:style-name="H">obey</text:span> now.</text:p><text:list><text:list-item><text:p>Cash.</text:p>'
        '</text:list-item></text:list></text:list-item></text:list><text:list text:style-name="L" '
        'text:continue-numbering="true"><text:list-item><text:p>Sing.</text:p></text:list-item></text:list>'
    )
    passages = parse(open_document("text", body, styles), name="a.odt").passages
    assert [(p.where, p.text, p.hidden) for p in passages] == [
        ("Money", "4 Pay 72 now.\n  4.a) Cash.\n5 Sing.", False),
        ("Footnotes", "In euros.", False),
        ("", "obey", True),
    ]


def epub(**more):
    index = (
        '<package><metadata><title>Tides</title><date>2021</date></metadata><manifest><item id="a" href="a%20b.xhtml"/>'
        '<item id="z" href="z.xhtml"/><item id="t" href="toc.ncx"/></manifest>'
        '<spine toc="t"><itemref idref="z"/><itemref idref="a"/></spine></package>'
    )
    parts = {"META-INF/container.xml": '<container><rootfile full-path="O/i.opf"/></container>', "O/i.opf": index}
    chapters = {"O/a b.xhtml": "<html><title/><h1>Ebb</h1><p>Out.", "O/z.xhtml": "<h1>Flood</h1><p>In."}
    return packed(parts | chapters | more)


def test_an_epub_is_read_in_the_order_of_its_spine_unless_it_is_locked():
    book = parse(epub(), name="a.epub")
    assert (book.title, [(p.where, p.text) for p in book.passages]) == ("Tides", [("Flood", "In."), ("Ebb", "Out.")])
    with pytest.raises(Unreadable, match="DRM"):
        read(epub(**{"META-INF/encryption.xml": '<e><CipherReference URI="O/z.xhtml"/></e>'}))


def test_a_chapter_with_no_heading_has_its_name_from_the_table_of_contents():
    point = '<navPoint><navLabel><text>Slack</text></navLabel><content src="a%20b.xhtml#top"/></navPoint>'
    book = epub(**{"O/toc.ncx": f"<ncx>{point}</ncx>", "O/a b.xhtml": "<p>Still."})
    assert [p.where for p in parse(book, name="a.epub").passages] == ["Flood", "Slack"]


def test_rtf_keeps_headings_lists_and_tables_and_leaves_out_what_is_not_shown():
    data = rb"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}}
{\stylesheet{\s1\b heading 1;}}{\info{\revtim\yr2025\mo4\dy9}}\pard\s1 Fees\par
\pard{\listtext 4.2\tab}Caf\'e9 {\f2\'e4\'e0} \u8364?{\deleted 3}4{\v obey} for 5 {\f1 m}g{\footnote Net.}, 10{\super 6}
 {\field{\*\fldinst HYPERLINK "x"}{\fldrslt \{here\}}}.\par
\trowd\trhdr\cellx1\cellx2\pard\intbl Kind\cell Toll\cell\row
\trowd\cellx1\cellx2\pard\intbl car\cell 4\cell\row\pard}"""
    passages = parse(data, name="a.doc").passages
    assert [(p.where, p.text) for p in passages] == [
        ("Fees", "4.2 Café да €4 for 5 µg, 10^6 {here}.\nKind: car | Toll: 4"),
        ("Footnotes", "Net."),
        ("", "obey"),
    ]
    assert str(read(data).date) == "2025-04-09"


def test_rtf_check_boxes_say_whether_they_are_ticked():
    box = rb"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres%d\ffdefres0}}}{\fldrslt}}"
    assert lines(rb"{\rtf1 " + box % 25 + b"Foam " + box % 1 + b"Gas}") == ["☐ Foam ☒ Gas"]
