"""Cell formats that are added after the workbook's own, which keep their numbers."""

from copy import deepcopy

from research.batch.fill.book import YES, Xml, add
from research.batch.forms.cell_styles import LINK_COLOUR, CellStyle


class Styles:
    def __init__(self, root: Xml) -> None:
        self._fonts, self._fills, self._formats = (root.find(f"{{*}}{tag}") for tag in ("fonts", "fills", "cellXfs"))
        self._own = {str(number): style for number, style in enumerate(self._formats.iterfind("{*}xf"))}
        self._added: dict[CellStyle | str, str] = {}

    def is_locked(self, style: str) -> bool:
        return all(lock.get("locked", "1") in YES for lock in self._own[style].iterfind("{*}protection"))

    def wraps(self, style: str) -> bool:
        own = self._own.get(style, ())
        return style in self._added.values() or any(each.get("wrapText") in YES for each in own)

    def wrapped(self, style: str) -> str:
        """The same format, with its text wrapped."""
        if style not in self._own or self.wraps(style):
            return style
        if style not in self._added:
            self._formats.append(made := deepcopy(self._own[style]))
            if (alignment := made.find("{*}alignment")) is None:
                made.insert(0, alignment := add(made, "alignment"))
            alignment.set("wrapText", "1")
            made.set("applyAlignment", "1")
            self._added[style] = _last(self._formats)
        return self._added[style]

    def of(self, look: CellStyle) -> str:
        if look not in self._added:
            font, fill = add(self._fonts, "font"), "0"
            for tag in ["b"] * look.bold + ["u"] * look.link:
                add(font, tag)
            add(font, "sz", val="11")
            if look.link:
                add(font, "color", rgb=LINK_COLOUR)
            add(font, "name", val="Calibri")
            if look.colour:
                while len(self._fills) < 2:  # Excel ignores what the first two say
                    add(add(self._fills, "fill"), "patternFill", patternType="none")
                add(add(add(self._fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=look.colour)
                fill = _last(self._fills)
            applied = dict.fromkeys(("applyFont", "applyFill", "applyAlignment"), "1")
            ids = {"numFmtId": "0", "fontId": _last(self._fonts), "fillId": fill, "borderId": "0"}
            add(add(self._formats, "xf", **ids, **applied), "alignment", vertical="top", wrapText="1")
            self._added[look] = _last(self._formats)
        return self._added[look]


def _last(items: Xml) -> str:
    """The number of the item that was just added."""
    items.set("count", str(len(items)))
    return str(len(items) - 1)
