import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from adapters.formats.parse import parse
from tests.support.office import lines, open_document, read, saved


def slide(deck, title):
    added = deck.slides.add_slide(deck.slide_layouts[5])
    added.shapes.title.text = title
    return added


def box(shapes, text, left, top):
    shapes.add_textbox(Cm(left), Cm(top), Cm(8), Cm(2)).text = text


def test_slides_are_cited_by_their_place_in_the_show_with_notes_and_without_hidden_ones():
    deck = pptx.Presentation()
    slide(deck, "Timetable").notes_slide.notes_text_frame.text = "It reopens in May."
    slide(deck, "Draft")._element.set("show", "0")
    order = deck.slides._sldIdLst
    order.append(order[0])
    shown = [(p.where, p.text) for p in parse(saved(deck), name="a.pptx").passages if not p.hidden]
    assert shown == [("slide 2 > Timetable", "Timetable\nNotes: It reopens in May.")]
    assert "hidden slide 1 " in read(saved(deck)).notes[0]
    assert read(saved(deck)).date is None


def test_shapes_are_read_column_by_column_whatever_order_they_were_drawn_in():
    deck = pptx.Presentation()
    shapes = slide(deck, "Plans").shapes
    box(shapes, "Costs 9", 14, 7)
    box(shapes, "Large", 14, 5)
    group = shapes.add_group_shape().shapes
    box(group, "Costs 4", 1, 7)
    box(group, "Small", 1, 5)
    assert lines(saved(deck)) == ["Plans", "Small", "Costs 4", "Large", "Costs 9"]


def test_tables_and_charts_give_rows_with_their_headers():
    deck = pptx.Presentation()
    shapes = slide(deck, "Sales").shapes
    table = shapes.add_table(2, 2, 0, 0, Cm(9), Cm(2)).table
    for cell, text in zip(table.iter_cells(), ("Shop", "Staff", "Quay", "4"), strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("2025", (0.25, 0.75))
    chart = shapes.add_chart(XL_CHART_TYPE.PIE, 0, Cm(5), Cm(9), Cm(9), data).chart
    chart.chart_title.text_frame.text = "Share"
    assert lines(saved(deck))[1:] == ["Shop: Quay | Staff: 4", "Chart: Share", "North | 2025: 25%", "South | 2025: 75%"]


def test_odp_reads_as_pptx_does():
    def frame(kind, text):
        return f'<draw:frame show:class="{kind}"><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>'

    page = f"{frame('title', 'Timetable')}{frame('footer', 'Acme')}<show:notes>{frame('notes', 'In May.')}</show:notes>"
    (passage,) = parse(open_document("presentation", f"<draw:page>{page}</draw:page>"), name="a.odp").passages
    assert (passage.where, passage.text) == ("slide 1 > Timetable", "Timetable\nNotes: In May.")
