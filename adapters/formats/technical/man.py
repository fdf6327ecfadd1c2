"""Man pages, in the macros of man(7) or mdoc(7). No library reads them without a system's groff or mandoc."""

import re
from html.entities import html5

from adapters.formats.decoding import text_of
from adapters.formats.office.headers import table_blocks
from adapters.formats.tables import Cell
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_ESCAPE = re.compile(
    r"\\(?:[\"#].*|[fFmMgkn](?:\(..|\[[^\]]*\]|.)|s[-+]?(?:\(\d\d|\[\d+\]|\d\d?)|[hvwlLNoXZ]'[^']*'"
    r"|\*?\((?P<short>..)|\*?\[(?P<long>[^\]]*)\]|\*.|(?P<one>.)|$)"
)
_CHARACTERS = dict(
    pair.split("=", 1)
    for pair in 'em=— en=– hy=- mi=- aq=\' Aq=\' dq=" lq=“ rq=” L"=“ R"=” oq=‘ cq=’ bu=• co=© rg=® tm=™ ti=~ ha=^ '
    "rs=\\ ga=` de=° mu=× ->=→ <-=← +-=± la=< ra=> Lt=< Gt=> ba=| or=| ss=ß C+=C++ --=— Fo=« Fc=» pl=+ sl=/".split()
) | {"<=": "≤", ">=": "≥", "!=": "≠", "eq": "="}
_ACCENTS = {":": "uml", "'": "acute", "`": "grave", "^": "circ", "~": "tilde", ",": "cedil", "o": "ring"}
_ONE = {"e": "\\", "~": " ", "0": " ", "t": "\t", "c": "\0"} | dict.fromkeys("&|^%:,/)dur{}", "")
_ALTERNATING = frozenset("BR BI IB IR RB RI".split())
_INLINE = frozenset("B I SM SB UR MT UE ME SY OP URL MTO Nd".split())
_BREAKS = frozenset("PP P LP HP sp br Sp Pp YS".split())
_CODE, _NO_CODE = ("nf", "EX", "Vb"), ("fi", "EE", "Ve", "Ed")
_MDOC = frozenset(
    "Ad An Ar At Bx Cd Cm D1 Dl Dv Em Er Ev Fa Fd Fl Fn Fo Ft Fx Ic In Li Lk Ms Mt Nm No Ns Nx Oc Oo Ox Pa Pf Sx Sy "
    "Ta Tn Ux Va Vt Xr Xo Xc Op Dq Sq Ql Qq Pq Aq Bq Brq %A %T %D %R %N".split()
)
_ENCLOSING = {
    "Op": "[]",
    "Bq": "[]",
    "Dq": "“”",
    "Sq": "‘’",
    "Ql": "‘’",
    "Qq": '""',
    "Pq": "()",
    "Aq": "<>",
    "Brq": "{}",
}


def read(file: RawFile) -> Parsed:
    text = text_of(file)
    if link := re.fullmatch(r'(?:\.\\".*\n)*\.so (\S+)\s*', text):
        raise Unreadable(f"it only points to the page {link[1][:60]}")
    # Definitions of macros, conditions and ignored lines show nothing.
    text = re.sub(r"(?ms)^\.[ \t]*(?:de1?|ig|am)\b.*?(?:^\.[ \t]*\.[ \t]*$|\Z)", "", text.replace("\\\n", ""))
    text = re.sub(r"(?m)^[.']\s*(?:if|ie|el)\b.*?\\\{(?=\.)", "", text)
    page = _ManPage()
    for number, part in enumerate(re.split(r"(?ms)^\.TS\b.*?\.[ \t]*$(.*?)(?:^\.TE\b|\Z)", text)):
        if number % 2:
            page.table(part)
        else:
            for line in part.split("\n"):
                page.line(line)
    page.end()
    return Parsed(page.blocks, page.title)


class _ManPage:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.title = self._name = ""
        self._lines: list[str] = []
        self._code = self._term_follows = False
        self._marker = ""
        self._level = 0
        self._outer: list[int] = []
        """The levels to go back to, at the end of each inset or list."""
        self._lists: list[int | None] = []
        """For each of mdoc's open lists, the count of its items if they are numbered."""

    def line(self, line: str) -> None:
        if not line.startswith((".", "'")):
            self._add(_plain(line)) if line.strip() or self._code else self.end()
            return
        name, _, rest = line[1:].strip().replace("\t", " ").partition(" ")
        words = [_plain(quoted.replace('""', '"') or bare) for quoted, bare in _arguments(rest)]
        if name in _ALTERNATING or name in _INLINE:
            self._add(("" if name in _ALTERNATING else " ").join(["-", *words] if name == "Nd" else words))
        elif name in _MDOC:
            self._name = self._name or (words[0] if name == "Nm" and words else "")
            self._add(_mdoc([name, *words], self._name))
        else:
            self._layout(name, words)

    def _layout(self, name: str, words: list[str]) -> None:
        if name in ("TH", "Dt") and len(words) > 1:
            self.title = f"{words[0].lower()}({words[1].lower()})"
        elif name.upper() in ("SH", "SS"):
            self.end()
            self._level, self._outer, self._code = 0, [], False
            self.blocks.append(Block(" ".join(words), "heading", 1 + (name.upper() == "SS")))
        elif name in ("TP", "TQ", "IP", "It"):
            self._entry(name, words)
        elif name in ("RS", "Bl"):
            self._inset(name, words)
        elif name in ("RE", "El"):
            self.end()
            self._level = self._outer.pop() if self._outer else 0
            del self._lists[len(self._lists) - (name == "El") :]
        elif name in _CODE or name in _NO_CODE or name == "Bd":
            self.end()
            self._code = name in _CODE or not {"-literal", "-unfilled"}.isdisjoint(words)
        elif name in _BREAKS and not self._code:
            self.end()
            if name in ("PP", "P", "LP"):
                self._level = self._margin

    @property
    def _margin(self) -> int:
        return len(self._outer)

    def _inset(self, name: str, words: list[str]) -> None:
        # DocBook and Asciidoctor write a term as a short paragraph, with its definition inset under it.
        line = " ".join(self._lines)
        if name == "RS" and 0 < len(line) < 200 and not line.endswith((".", ":")) and not self._code:
            self._lines = []
            self.blocks.append(Block(" ".join(line.split()), "term", self._margin + 1))
        self.end()
        self._outer.append(self._level)
        self._level = self._margin
        self._lists += [0 if "-enum" in words else None] * (name == "Bl")

    def _entry(self, name: str, words: list[str]) -> None:
        self.end()
        tag = _mdoc(words, self._name) if name == "It" else words[0].strip() if name == "IP" and words else ""
        if name == "It" and not tag:
            count = self._lists[-1] if self._lists else None
            self._lists[-1:] = [None if count is None else count + 1]
            tag = "•" if count is None else f"{count + 1}."
        if re.fullmatch(r"[•*o·-]|\(?\d+[.)]", tag):
            self._marker = f"{tag} "
        elif tag or name != "IP":
            self._level, self._term_follows = self._margin + 1, True
            self._add(tag)

    def _add(self, text: str) -> None:
        if self._term_follows and text.strip():
            self._term_follows = False
            self.blocks.append(Block(" ".join(text.replace("\0", "").split()), "term", self._level))
        elif text or self._code:
            self._lines.append(text)

    def end(self) -> None:
        text = re.sub("\0[ \n]?", "", ("\n" if self._code else " ").join(self._lines))
        if text.strip() and self._code:
            self.blocks.append(Block(text.strip("\n"), "code", self._level))
        elif text.strip():
            text, self._marker = " ".join(f"{self._marker}{text}".split()), ""
            self.blocks.append(Block(text, "item" if re.match(r"[•*·]|\(?\d+[.)] ", text) else "text", self._level))
        self._lines = []

    def table(self, text: str) -> None:
        self.end()
        text = re.sub(r"(?s)T\{\n(.*?)(?:\nT\}|\Z)", lambda cell: _in_cell(cell[1]), text)
        lines = [line for line in text.split("\n") if line.strip("_= ") and not line.startswith(".")]
        tab = max("\t:;@|", key=lambda mark: sum(mark in line for line in lines))
        rows = [{at: Cell(_plain(cell).strip()) for at, cell in enumerate(line.split(tab))} for line in lines]
        self.blocks += [Block(row.text, "row", self._level) for row in table_blocks(rows)]


def _in_cell(text: str) -> str:
    return " ".join(re.sub(r"(?m)^\.\w+", "", text).split())


def _arguments(text: str) -> list[tuple[str, str]]:
    return re.findall(r'"((?:[^"]|"")*+)"?|((?:\\.|\S)+)', text.partition('\\"')[0])


def _plain(text: str) -> str:
    def shown(escape: re.Match[str]) -> str:
        if name := escape["short"] or escape["long"]:
            if re.fullmatch(r"u[0-9A-C][0-9A-F]{3}", name):
                return chr(int(name[1:], 16))
            return _CHARACTERS.get(name) or html5.get(f"{name[1:]}{_ACCENTS.get(name[0], '?')};", "")
        return _ONE.get(escape["one"], escape["one"] or "")

    return _ESCAPE.sub(shown, text) if "\\" in text else text


def _mdoc(words: list[str], own_name: str) -> str:
    """A line of mdoc, in which any word may be a macro that says what the next ones are."""
    text, closing, glue = "", "", ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in _ENCLOSING:
            text, closing, glue = f"{text}{glue}{_ENCLOSING[word][0]}", _ENCLOSING[word][1] + closing, ""
        elif word in ("Fl", "Ns", "Oo"):
            text, glue = text + {"Fl": f"{glue}-", "Oo": f"{glue}["}.get(word, ""), ""
        elif word in (".", ",", ";", ":", ")", "Oc"):
            text, closing, glue = f"{text}{closing}{']' if word == 'Oc' else word}", "", " "
        elif word.isdecimal() and words[0] == "Xr":
            text += f"({word})"
        elif word not in _MDOC or (word == "Nm" and not following[:1].isalnum()):
            text, glue = f"{text}{glue}{own_name if word == 'Nm' else word}", " "
    return text + closing
