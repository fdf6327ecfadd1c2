"""LaTeX. pylatexenc parses it, and spells its accents, symbols and formulas."""

import re
from collections.abc import Sequence
from typing import Any

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import MacroSpec

from adapters.formats.decoding import text_of
from adapters.formats.office.headers import table_blocks
from adapters.formats.tables import Cell
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_RANKS = {name: rank for rank, name in enumerate("part chapter section subsection subsubsection paragraph".split(), 1)}
_SHOWS_LAST = {"href": "{{", "multicolumn": "{{{", "multirow": "{{{", "textcolor": "[{{", "caption": "*[{", "url": "{"}
_SHOWS_NOTHING = dict.fromkeys(
    "label index bibliography bibliographystyle pagestyle thispagestyle cline vspace hspace includegraphics usepackage "
    "thanks color bibitem".split(),
    "*[{",
) | {"setlength": "{{", "setcounter": "{{", "cmidrule": "[", "maketitle": "", "newcommand": "*{[[{", "today": ""}
_SHOWS_NOTHING |= {"renewcommand": "*{[[{"}
_STYLES = frozenset("texttt textsf textup textmd textnormal mbox underline author date title".split())
_REFERENCES = frozenset("cite citep citet ref eqref autoref cref Cref pageref".split())
_VERBATIM = r"(?s)\\begin\{(lstlisting|minted|Verbatim|alltt)\}(?:\[[^\n]*\])?(?:\{\w+\})?(.*?)(?:\\end\{\1\}|\Z)"
_ALIAS = r"\\(?:newcommand\*?|def)\s*\{?\\([a-zA-Z]+)\}?\s*\{((?:[^{}#\n]|\{[^{}#\n]*\}){0,100})\}"
_FORMULAS = ("equation", "align", "gather", "multline", "eqnarray", "displaymath")
_UNSEEN = ("comment", "tikzpicture")


def read(file: RawFile) -> Parsed:
    text = re.sub(_VERBATIM, r"\\begin{verbatim}\2\\end{verbatim}", text_of(file))
    # Papers keep their system's name, and often their figures, in macros of their own.
    aliases = dict(re.findall(_ALIAS, text))
    text = re.sub(
        r"\\([a-zA-Z]+)", lambda m: f"{{{aliases[m[1]]}}}" if m[1] in aliases else m[0], re.sub(_ALIAS, "", text)
    )
    context = latexwalker.get_default_latex_context_db()
    specs = _SHOWS_LAST | _SHOWS_NOTHING | dict.fromkeys(_RANKS, "*[{") | dict.fromkeys(("title", "include"), "[{")
    context.add_context_category("ours", [MacroSpec(name, spec) for name, spec in specs.items()], prepend=True)
    nodes = latexwalker.LatexWalker(text, context, tolerant_parsing=True).get_latex_nodes()[0]
    paper = _Paper()
    titles = [paper.words(_last(node)) for node in nodes if _macro(node) == "title"]
    paper.read([node for node in nodes if _environment(node) == "document"] or nodes)
    paper.end()
    return Parsed(paper.blocks, " ".join(next(iter(titles + paper.titles), "").split()))


class _Paper:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.titles: list[str] = []
        self._text: list[str] = []
        self._marker = ""
        self._lists: list[int | None] = []
        """For each open list, the count of its items if they are numbered."""
        self._library = LatexNodes2Text(math_mode="text")

    def read(self, nodes: Sequence[Any]) -> None:
        for node in nodes:
            macro, environment = _macro(node), _environment(node)
            if macro in _RANKS:
                self.end()
                self.blocks.append(Block(" ".join(self.words(_last(node)).split()), "heading", _RANKS[macro]))
            elif macro == "item":
                self._item(node)
            elif macro == "title":
                self.titles.append(self.words(_last(node)))
            elif environment and not environment.startswith(_FORMULAS):
                self.end()
                self._enter(node, environment)
                self.end()
            else:
                self._text.append(self.words([node]))

    def _item(self, node: Any) -> None:
        self.end()
        count = self._lists[-1] if self._lists else None
        if count is not None:
            self._lists[-1] = count = count + 1
        self._marker = f"{self.words(_last(node)) or ('•' if count is None else f'{count}.')} "

    def _enter(self, node: Any, name: str) -> None:
        if name == "verbatim":
            self.blocks.append(Block(getattr(node.nodeargd, "verbatim_text", "").strip("\n"), "code"))
        elif name.startswith(("tabular", "longtable")):
            self._table(node.nodelist)
        elif name in ("itemize", "enumerate", "description"):
            self._lists.append(0 if name == "enumerate" else None)
            self.read(node.nodelist)
            self.end()
            self._lists.pop()
        elif name not in _UNSEEN:
            self.blocks += [Block("Abstract", "heading", _RANKS["section"])] * (name == "abstract")
            self.read(node.nodelist)

    def _table(self, nodes: Sequence[Any]) -> None:
        rows: list[dict[int, Cell]] = [{}]
        column, span, text = 0, 1, ""
        for node in (*nodes, None):
            ends_row = node is None or _macro(node) in ("\\", "tabularnewline")
            if ends_row or getattr(node, "specials_chars", "") == "&":
                rows[-1][column] = Cell(" ".join(re.sub(r"^\s*\([lr]+\)[\d-]+", "", text).split()), columns=span)
                column, span, text = 0 if ends_row else column + span, 1, ""
                rows += [{}] * ends_row
                continue
            if _macro(node) == "multicolumn" and (count := self.words(_arguments(node)[:1])).isdecimal():
                span = min(int(count[:3]), 100) or 1
            text += self.words([node])
        self.blocks += table_blocks([row for row in rows if any(cell.text for cell in row.values())])

    def end(self) -> None:
        for paragraph in re.split(r"\n\s*\n", "".join(self._text)):
            if text := " ".join(paragraph.split()):
                indent = "  " * (len(self._lists) - bool(self._marker))
                self.blocks.append(Block(f"{indent}{self._marker}{text}", "item" if self._lists else "text"))
                self._marker = ""
        self._text = []

    def words(self, nodes: Sequence[Any]) -> str:
        return "".join(self._word(node) for node in nodes if node is not None)

    def _word(self, node: Any) -> str:
        macro = _macro(node)
        if isinstance(node, latexwalker.LatexCharsNode):
            return str(node.chars)
        if isinstance(node, latexwalker.LatexGroupNode) or _environment(node).startswith("tabular"):
            return self.words(node.nodelist)
        if macro in _SHOWS_NOTHING or macro in ("input", "include"):
            return ""
        if macro in _REFERENCES:
            return f"[{self.words(_last(node))}]"
        if macro == "verb":
            return str(getattr(node.nodeargd, "verbatim_text", ""))
        if macro in _SHOWS_LAST or macro in _STYLES or macro in ("textbf", "textit", "emph", "textsc"):
            return self.words(_last(node))
        if macro == "footnote":
            return f" ({self.words(_last(node))})"
        return str(self._library.node_to_text(node))


def _macro(node: Any) -> str:
    return getattr(node, "macroname", "")


def _environment(node: Any) -> str:
    return getattr(node, "environmentname", "")


def _arguments(node: Any) -> list[Any]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def _last(node: Any) -> list[Any]:
    return _arguments(node)[-1:]
