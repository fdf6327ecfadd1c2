"""RTF, through striprtf.

It decodes the characters, but keeps deleted and hidden text and drops headings, cells and powers. So those are first
written into the text as marks, which pass through it.
"""

import re
from dataclasses import dataclass, replace

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from adapters.formats.limits import MAX_MARKUP_BYTES, too_large
from adapters.formats.office.headers import table_blocks
from adapters.formats.office.package import damaged, own_date
from adapters.formats.office.runs import PLAIN, Run, RunStyle, add_section, hidden_blocks, is_bold, paragraph, spelled
from adapters.formats.office.symbols import TICKED, UNTICKED, bullet, drawn
from adapters.formats.tables import Cell
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed
from orchestrator.text.passages import Block

_MARKED = (
    "b|v|deleted|strike|striked|super|sub|nosupersub|plain|f|par|pard|s|outlinelevel|intbl|"
    "listtext|pntext|footnote|cell|nestcell|row|trowd|trhdr|cellx|clvmrg|clmrg"
)
_TOKEN = re.compile(rf"\\[\\{{}}]|(?:\\\*(?=\\footnote))?\\({_MARKED})(?![a-zA-Z])(-?\d{{1,9}})? ?|(\\\n)|([{{}}])")
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
"""Characters that Unicode keeps for a program's own use."""
_MARK = re.compile(rf"{_OPEN}([a-z()]+)(-?\d{{0,9}}){_CLOSE}")
_PICTURE = re.compile(r"(?<![\w\\'])(?:[0-9a-fA-F]{200,}+\n?|[0-9a-fA-F]{64,}+\n)(?:[0-9a-fA-F]++\n)*+")
_TEXT_BOX = re.compile(r"\\(?:\*\\shpinst|shp|shptxt)(?![a-z])")
_CHECK_BOX = re.compile(r"\{\\field(?:(?!\\field).){0,600}?\\fftype1[^}]{0,200}", re.DOTALL)
_FONT = re.compile(r"\\f(\d+)(?:\\\w+ ?|\{[^{}]*\}){0,9} ?(Symbol|Wingdings(?: \d)?|Webdings)[;{]")
_HEADING = re.compile(r"\{[^{};]{0,100}?\\s(\d+)\b[^{};]{0,1000}?\b(?:[Hh]eading (\d)|Title);")
_SAVED = re.compile(r"\\(?:revtim|creatim)\\yr(\d{4})\\mo(\d\d?)\\dy(\d\d?)(?:\\hr(\d\d?)\\min(\d\d?))?")


def read_rtf(data: bytes) -> Parsed:
    source = remove_pict_groups(data.decode("latin-1")).replace("\r\n", "\n")  # type: ignore[no-untyped-call]
    if not source.rstrip("\0 \n\x1a").endswith("}"):
        raise damaged("RTF")
    source = _PICTURE.sub("", source)
    if len(source) > MAX_MARKUP_BYTES:
        raise Unreadable(f"{too_large(MAX_MARKUP_BYTES)} without its pictures; save it as DOCX")
    reader = _RtfReader(source[:200_000])
    try:
        text = rtf_to_text(_with_marks(source), errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged("RTF") from error
    pieces = _MARK.split(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    for index in range(1, len(pieces), 3):
        reader.obey(pieces[index], pieces[index + 1])
        reader.add(pieces[index + 2])
    times = ("{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}".format(*time) for time in _SAVED.findall(source))
    notes = ["its equations went unread; save it as DOCX"] if "\\moMath" in source else []
    return Parsed(reader.finish(), date=max(filter(None, map(own_date, times)), default=None), notes=notes)


def _check_box(field: re.Match[str]) -> str:
    """It is drawn from a field that holds no text. A result of 25 means that it is as it was made."""
    state = dict(re.findall(r"\\(ffres|ffdefres)(\d+)", field[0]))
    ticked = state.get("ffdefres" if state.get("ffres", "25") == "25" else "ffres") == "1"
    return f"{TICKED if ticked else UNTICKED} {field[0]}"


def _with_marks(source: str) -> str:
    def mark(match: re.Match[str]) -> str:
        word, number, line_end, brace = match.groups()
        if brace == "{":  # outside the braces, so that both marks of a group that is left out stay
            return f"\\x {_OPEN}({_CLOSE}{{"
        if brace:
            return f"}}{_OPEN}){_CLOSE}"
        if word == "f":
            return f"{match[0]}{'' if match[0].endswith(' ') else ' '}{_OPEN}f{number or ''}{_CLOSE}"
        return f"\\x {_OPEN}{word or 'par'}{number or ''}{_CLOSE}" if word or line_end else match[0]

    source = _CHECK_BOX.sub(_check_box, source)
    # The search for links takes striprtf cubic time, and puts addresses inside sentences.
    return _TOKEN.sub(mark, _TEXT_BOX.sub(r"\\x", source).replace("\\fldinst", "\\fldtype"))


@dataclass(frozen=True, slots=True)
class _Group:
    look: RunStyle = PLAIN
    font: str = ""
    deleted: bool = False
    part: str = "text"
    """Or "footnote", or a list item's number."""
    level: int = 0
    in_table: bool = False


class _RtfReader:
    def __init__(self, start: str) -> None:
        self._fonts = dict(_FONT.findall(start))
        self._headings = {style: int(level or 1) for style, level in _HEADING.findall(start)}
        self._outer: list[_Group] = []
        self._group = _Group()
        self._runs: list[Run] = []
        self._number: str | None = None
        self._blocks: list[Block] = []
        self._hidden: list[Block] = []
        self._notes: list[str] = []
        self._rows: list[tuple[list[Cell], list[tuple[int, str]]]] = []
        """Each row's cells, and for each its right edge and how it is merged."""
        self._cells: list[Cell] = []
        self._edges: list[tuple[int, str]] = []
        self._merged = ""
        self._header = False

    def add(self, text: str) -> None:
        group = self._group
        if not text or group.deleted:
            return
        if group.part == "text":
            self._runs.append((drawn(text, group.font).replace("\t", " "), group.look))
        elif group.part == "footnote":
            self._notes.append(text)
        else:
            text = text.strip()
            numbered = any(map(str.isalnum, text)) and text != "o" and not group.font
            self._number = (self._number or "") + (text if numbered or text in ".)" else bullet(text, group.font))

    def obey(self, word: str, number: str) -> None:
        group, on = self._group, number != "0"
        match word:
            case "(":
                self._outer.append(group)
            case ")":
                group = self._outer.pop() if self._outer else group
            case "b" | "v" | "strike" | "striked":
                bold, struck, hidden, shift = group.look
                look = RunStyle(
                    on if word == "b" else bold,
                    on if "strike" in word else struck,
                    on if word == "v" else hidden,
                    shift,
                )
                group = replace(group, look=look)
            case "super" | "sub" | "nosupersub":
                group = replace(group, look=group.look._replace(shift={"super": 1, "sub": -1}.get(word, 0) * on))
            case "deleted":
                group = replace(group, deleted=on)
            case "plain":
                group = replace(group, look=RunStyle(), font="", deleted=False)
            case "f":
                group = replace(group, font=self._fonts.get(number, ""))
            case "pard":
                group = replace(group, level=0, in_table=False)
            case "s":
                group = replace(group, level=self._headings.get(number, 0))
            case "outlinelevel":
                group = replace(group, level=(int(number or 9) + 1) % 10)
            case "intbl":
                group = replace(group, in_table=True)
            case "footnote" | "listtext" | "pntext":
                group = replace(group, part=word)
                self._notes.append("\n" * (word == "footnote"))
            case "par" if group.part == "text" and not group.in_table:
                self._end_paragraph()
            case "par" | "nestcell":
                self.add(" ")
            case _:
                self._obey_in_table(word, number)
        self._group = group

    def finish(self) -> list[Block]:
        self._end_paragraph()
        notes = [Block(" ".join(note.split())) for note in "".join(self._notes).split("\n")]
        add_section(self._blocks, "Footnotes", notes)
        return self._blocks + self._hidden

    def _obey_in_table(self, word: str, number: str) -> None:
        match word:
            case "trowd":
                self._edges, self._header = [], False
            case "trhdr":
                self._header = True
            case "clvmrg" | "clmrg":
                self._merged = word
            case "cellx":
                self._edges.append((int(number or 0), self._merged))
                self._merged = ""
            case "cell":
                text = " ".join(f"{self._number or ''} {spelled(self._runs)}".split())
                self._cells.append(Cell(text, bold=is_bold(self._runs)))
                self._take_runs()
            case "row":
                self._rows.append(
                    ([replace(cell, header=self._header) for cell in self._cells], self._edges[: len(self._cells)])
                )
                self._cells = []

    def _end_paragraph(self) -> None:
        if self._rows:
            self._blocks += table_blocks(_grid(self._rows))
            self._rows = []
        self._blocks += [Block(cell.text) for cell in self._cells]
        self._cells = []
        self._blocks.append(paragraph(self._runs, level=self._group.level, number=self._number))
        self._take_runs()

    def _take_runs(self) -> None:
        self._hidden += hidden_blocks(self._runs)
        self._runs, self._number = [], None


def _grid(rows: list[tuple[list[Cell], list[tuple[int, str]]]]) -> list[dict[int, Cell]]:
    """RTF has no columns: a cell spans those that its right edge passes in other rows."""
    columns = {edge: index for index, edge in enumerate(sorted({edge for _, edges in rows for edge, _ in edges}), 1)}
    grid: list[dict[int, Cell]] = []
    origins: dict[int, dict[int, Cell]] = {}
    for cells, edges in rows:
        row: dict[int, Cell] = {}
        grid.append(row)
        column = before = 0
        for index, cell in enumerate(cells):
            edge, merged = edges[index] if index < len(edges) else (-1, "")
            span = max(1, columns.get(edge, 0) - column)
            if merged == "clvmrg" and column in origins:
                origins[column][column] = replace(origins[column][column], rows=origins[column][column].rows + 1)
            elif merged == "clmrg" and row:
                row[before] = replace(row[before], columns=row[before].columns + span)
            else:
                row[column], origins[column], before = replace(cell, columns=span), row, column
            column += span
    return grid
