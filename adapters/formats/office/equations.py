"""Equations on one line, as they are typed: two thirds is 2/3, not 23."""

import re
from xml.etree.ElementTree import Element

from adapters.formats.office.package import child, is_on, setting


def office_math(element: Element) -> str:
    """OMML, of Word and PowerPoint."""

    def part(tag: str) -> str:
        return office_math(child(element, tag))

    def sign(name: str, default: str) -> str:
        found = setting(element, f"{element.tag}Pr/{name}")
        return default if found is None else found

    def scripts() -> str:
        return _script("_", part("sub")) + _script("^", part("sup"))

    match element.tag:
        case "t":
            return element.text or ""
        case "f":
            over = " choose " if sign("type", "") == "noBar" else "/"
            return f"{_grouped(part('num'))}{over}{_grouped(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + scripts()
        case "sPre":
            return scripts() + part("e")
        case "rad":
            return _root(part("e"), "" if is_on(element, "radPr/degHide") else part("deg"))
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e')}"
        case "d":
            inner = sign("sepChr", "|").join(map(office_math, element.findall("e")))
            return sign("begChr", "(") + inner + sign("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + _script("_" if element.tag == "limLow" else "^", part("lim"))
        case "acc" | "bar":
            return part("e") + sign("chr", "\u0302" if element.tag == "acc" else "\u0305")
        case "m" | "mr" | "eqArr":
            rows = (office_math(each) for each in element if not each.tag.endswith("Pr"))
            return (", " if element.tag == "mr" else "; ").join(rows)
        case "del" | "moveFrom":
            return ""
    text = ""
    for each in element:
        text = _joined(text, office_math(each), each.tag == "f")
    return text


def math_ml(element: Element) -> str:
    """MathML, of OpenDocument."""
    parts = [math_ml(each) for each in element if each.tag != "annotation"]
    match element.tag, parts:
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msup" | "mover", [base, above]:
            return base + _script("^", above)
        case "msub" | "munder", [base, below]:
            return base + _script("_", below)
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base}{_script('_', below)}{_script('^', above)} "
        case "msqrt", _:
            return _root("".join(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "mtable" | "mtr", _:
            return (", " if element.tag == "mtr" else "; ").join(parts)
    text = (element.text or "").strip()
    for each, written in zip(element, parts, strict=False):
        text = _joined(text, written, each.tag == "mfrac")
    return text


def _joined(before: str, text: str, fraction: bool) -> str:
    """One and a half is not 11/2, and x squared times y is not x^2y."""
    runs_on = before[-1:].isalnum() and text[:1].isalnum() and (fraction or re.search(r"[/^_]\w+$", before[-20:]))
    return f"{before} {text}" if runs_on else before + text


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[-−]?[\d.,]+|[^\W\d]+|\([^()]*\)", text) else f"({text})"


def _script(sign: str, text: str) -> str:
    return sign + _grouped(text) if text else ""


def _root(text: str, degree: str) -> str:
    return f"{_grouped(text)}^(1/{degree})" if degree else f"√{_grouped(text)}"
