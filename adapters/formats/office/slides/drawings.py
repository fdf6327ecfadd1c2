"""DrawingML, which Word uses too: text, tables, charts and SmartArt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from adapters.formats.office.equations import office_math
from adapters.formats.office.headers import table_blocks, table_lines
from adapters.formats.office.numerals import numeral
from adapters.formats.office.package import Links, Package, child, whole
from adapters.formats.office.runs import Run, RunStyle, is_bold, one_line, paragraph
from adapters.formats.office.sheets.number_formats import shown
from adapters.formats.office.symbols import bullet, drawn
from adapters.formats.tables import Cell
from orchestrator.text.passages import Block

YES = ("1", "true")
_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def text_blocks(body: Element, *, bulleted: bool = False) -> Iterator[Block]:
    counts: dict[int, int] = {}
    for element in body.findall("p"):
        runs, properties = list(_runs(element)), child(element, "pPr")
        if not any(text.strip() for text, _ in runs):
            continue
        depth = whole(properties.get("lvl"))
        before = counts.get(depth)
        counts = {level: count for level, count in counts.items() if level < depth}
        number = "" if bulleted and properties.find("buNone") is None else None
        if (automatic := properties.find("buAutoNum")) is not None:
            counts[depth] = whole(automatic.get("startAt"), 1) if before is None else before + 1
            scheme = automatic.get("type", "")
            number = numeral(counts[depth], _FORMS.get(scheme[:7], "decimal"))
            number = f"({number})" if "ParenBoth" in scheme else number + (")" if "ParenR" in scheme else ".")
        elif (character := properties.find("buChar")) is not None:
            number = bullet(character.get("char", ""), child(properties, "buFont").get("typeface", ""))
        yield paragraph(runs, number=number, nested=depth > 0)


def _runs(parent: Element) -> Iterator[Run]:
    for element in parent:
        if element.tag in ("r", "fld"):
            properties = child(element, "rPr")
            text = drawn(element.findtext("t", ""), child(properties, "latin").get("typeface", ""))
            baseline = properties.get("baseline", "0")
            shift = -1 if baseline.startswith("-") else int(bool(re.search("[1-9]", baseline)))
            look = RunStyle(properties.get("b") in YES, properties.get("strike", "noStrike") != "noStrike", shift=shift)
            yield drawn(text, child(properties, "sym").get("typeface", ""), only_private=True), look
        elif element.tag == "br":
            yield "\n", RunStyle()
        elif element.tag == "oMath":
            yield office_math(element), RunStyle()
        elif element.tag != "Fallback":
            yield from _runs(element)


def table(element: Element) -> list[Block]:
    rows = []
    for index, row in enumerate(element.findall("tr")):
        # PowerPoint marks the first row of each new table, also where that comes to hold a key and its value.
        header = not index and child(element, "tblPr").get("firstRow") in YES
        cells = {}
        for column, cell in enumerate(row.findall("tc")):
            if cell.get("hMerge") not in YES and cell.get("vMerge") not in YES:
                body = child(cell, "txBody")
                columns, down = (max(1, whole(cell.get(name))) for name in ("gridSpan", "rowSpan"))
                cells[column] = Cell(one_line(text_blocks(body)), False, columns, down, header or is_bold(_runs(body)))
        rows.append(cells)
    return table_blocks(rows)


def chart_or_diagram(package: Package, links: Links, graphic: Element) -> list[Block]:
    if (chart := graphic.find("chart")) is not None:
        return _chart(package.optional(links.target(chart)))
    if (diagram := graphic.find("relIds")) is not None:
        points = package.optional(links.target(diagram, "dm")).iterfind("ptLst/pt/t")
        return [block for point in points for block in text_blocks(point, bulleted=True)]
    return []


def _chart(space: Element) -> list[Block]:
    """Its titles, and a row for each category, from the values that are saved with it."""
    titles = "; ".join(one_line(text_blocks(title)) for title in space.iterfind(".//title/tx/rich"))
    blocks = [Block(f"Chart: {titles}")] if titles else []
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in space.iter("ser"):
        categories = _points(child(series, "cat")) or _points(child(series, "xVal"))
        values = _points(child(series, "val")) or _points(child(series, "yVal"))
        tables.setdefault(tuple(categories.items()), []).append((series.findtext("tx//v", "").strip(), values))
    for labels, columns in tables.items():
        rows = {index: {0: Cell(label)} for index, label in labels}
        for column, (_, values) in enumerate(columns, 1):
            for index, value in values.items():
                rows.setdefault(index, {})[column] = Cell(value)
        names = {column: Cell(name) for column, (name, _) in enumerate(columns, 1) if name}
        lines = table_lines([names, *(rows[index] for index in sorted(rows))], 0)
        blocks += [Block(line, "row") for _, line in lines]
    return blocks


def _points(source: Element) -> dict[int, str]:
    code = source.findtext(".//formatCode")
    points: dict[int, str] = {}
    for level in source.findall(".//lvl") or [source]:  # the inner categories first, then the groups that they are in
        own = {}
        for point in level.iter("pt"):
            own[index := whole(point.get("idx"))] = point.findtext("v", "")
            with suppress(ValueError):
                own[index] = shown(float(own[index]), point.get("formatCode", code)) if code else own[index]
        group = ""
        points = {index: f"{(group := own.get(index, group))} {text}".strip() for index, text in points.items()} or own
    return points
