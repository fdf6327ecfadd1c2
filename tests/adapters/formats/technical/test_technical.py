import json

import pytest

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable


def read(text, name):
    """The same however the file was saved."""
    passages = parse(text.encode(), name=name).passages
    assert parse(text.replace("\n", "\r\n").encode("utf-16"), name=name.upper()).passages == passages
    return [(p.where, p.text) for p in passages]


def test_code_is_divided_between_functions_and_cited_by_line():
    method = "    # Adds up.\n    def add_{0}(self):\n" + "        self.total += self.values[{0}]\n" * 15
    passages = read("class Till:\n" + "\n".join(method.format(number) for number in range(4)), "till.py")
    assert [where for where, _ in passages][1:3] == ["lines 20-36 > class Till", "lines 38-54 > class Till"]
    assert passages[1][1] == method.format(1).rstrip()


@pytest.mark.parametrize(
    ("name", "head", "line"), [("a.yaml", "{}:", "  key{}: {{{{ x }}}}"), ("a.ini", "[{}]", "key{} = 1")]
)
def test_a_setting_keeps_its_comment_and_the_name_of_its_section(name, head, line):
    lines = [each for part in ("web", "db") for each in (head.format(part), *(line.format(n) for n in range(200)))]
    where, text = read("\n".join([*lines, "  # the last one", line.format("_end")]), name)[-1]
    assert where.endswith(head.format("db").rstrip(":")) and "# the last one" in text


def test_minified_code_is_refused():
    with pytest.raises(Unreadable, match="minified"):
        parse(b"var a=1;" * 5000, name="a.js")


def test_a_log_keeps_a_trace_with_its_entry():
    (passage,) = parse(b"10:00 started\n10:01 failed\n  at pay()\n10:02 stopped\n", name="app.log.1").passages
    assert (passage.where, passage.kinds) == ("lines 1-4", "tcct")


def test_a_record_of_json_or_xml_is_a_row():
    rows = "name: Rye | price: 1.10 | tags: dark, sour\nname: Café | price: 2"
    data = '{"breads": [{"name": "Rye", "price": 1.10, "tags": ["dark", "sour"]}, {"name": "Caf\\u00e9", "price": 2}]}'
    assert read(data, "a.json") == [("breads", rows)]
    xml = '<?xml version="1.0"?>\n<breads xmlns="x"><b name="Rye"><price>1.10</price></b><b name="Café"/></breads>'
    assert read(xml, "a.xml") == [("breads", "b.name: Rye | b.price: 1.10\nb.name: Café")]


def test_a_long_value_stands_under_the_name_of_its_record():
    data = json.dumps([{"title": "Tolls", "body": "It is 4 euros. " * 50}])
    assert read(data, "a.json")[-1][0] == "Tolls > body"


def test_prose_in_xml_stays_prose():
    xml = f"<book><section><title>Tolls</title><para>Pay <b>now</b>.</para><para>{'So. ' * 160}</para></section></book>"
    assert read(xml, "a.xml")[0][1].startswith("title: Tolls\nPay now.\nSo.")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '{"toll": 4, // euros\n}'), ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]>\n<a>&b;</a>'), ("a.xml", "<x>4")],
)
def test_data_that_does_not_parse_is_read_as_it_is_written(name, text):
    assert read(text, name)[0][1] == text


def test_a_notebook_gives_text_code_and_output_by_cell():
    outputs = [{"text": ["4\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    cells = [{"cell_type": "markdown", "source": ["# Toll\n", "It is **low**."]}]
    cells.append({"cell_type": "code", "source": "print(toll)", "outputs": outputs})
    assert read(json.dumps({"cells": cells}), "a.ipynb") == [
        ("cell 1 > Toll", "It is low."),
        ("cell 2 > Toll", "print(toll)\n4"),
    ]
    with pytest.raises(Unreadable, match="damaged"):
        parse(b'{"cells": [', name="a.ipynb")


MAN = r""".\" a remark
.TH TOLL 1
.de XX
never shown
.  .
.SH OPTIONS
.TP
.BR \-c ", " \-\-car
Pay for a \fBcar\fP \(em
4 euros.
.PP
Steps:
.IP 1. 4
Stop.
.nf
toll  \-c
.fi
"""
MDOC = """.Dd May 1, 2024
.Dt TOLL 1
.Sh OPTIONS
.Bl -tag
.It Fl c Ar count
See
.Xr fare 5 .
.El
"""


def test_a_man_page_has_its_sections_and_options():
    assert read(MAN, "toll.1") == [
        ("OPTIONS > -c, --car", "-c, --car\nPay for a car — 4 euros."),
        ("OPTIONS", "Steps:\n1. Stop.\ntoll  -c"),
    ]
    assert read(MDOC, "toll.8") == [("OPTIONS > -c count", "-c count\nSee fare(5).")]
    assert read("It is 4.", "notes v1.2") == [("", "It is 4.")]


TEX = r"""\documentclass{article}\usepackage[utf8]{inputenc}
\newcommand{\sys}{Br\"ucke}\title{On \sys}
\begin{document}\maketitle
\section{Tolls}\label{s}
\sys{} takes 5\% % or six
with \texttt{pay} and $\alpha$~\cite{kim}, see \href{https://example.com}{the list}:
\begin{enumerate}\item Stop. \item Pay \verb|a_b|.\end{enumerate}
\begin{table}[h]\caption{Rates}\begin{tabular}{lr}\toprule Kind & Euros \\ \midrule car & \textbf{4} \\ van & 6 \\
\end{tabular}\end{table}
\begin{lstlisting}[language=C]
x % 2
\end{lstlisting}
\end{document}
"""


def test_tex_reads_as_it_is_printed():
    assert parse(TEX.encode(), name="a.tex").title == "On Brücke"
    prose = "Brücke takes 5% with pay and α [kim], see the list:\n1. Stop.\n2. Pay a_b."
    assert read(TEX, "a.tex") == [("Tolls", f"{prose}\nRates\nKind: car | Euros: 4\nKind: van | Euros: 6\nx % 2")]
