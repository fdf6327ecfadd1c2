"""The user's workbook as its XML parts. Only the edited parts are written anew, so nothing else can be lost."""

import io
import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from lxml import etree

from adapters.formats.office.package import opened
from adapters.formats.office.sheets.layout import Sheet
from adapters.formats.office.sheets.xlsx import sheets_in
from orchestrator.errors import BadInput, Unreadable
from research.batch.forms.archive import check_archive

Xml = Any
"""An element of lxml, which keeps the prefixes that Excel's `mc:Ignorable` names."""
YES = ("1", "true")
_COMPOUND = b"\xd0\xcf\x11\xe0"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


class Book:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._edited: dict[str, Xml] = {}
        with refusing_damage(path):
            self._data = path.read_bytes()
            if self._data.startswith(_COMPOUND):
                raise BadInput(f"{path} has a password, or is an old .xls. Save a copy as .xlsx, with no password.")
            check_archive(path)
            self._archive = zipfile.ZipFile(io.BytesIO(self._data))
            if self._archive.testzip():
                raise zipfile.BadZipFile
            self._members = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}
            with opened(self._data, "workbook") as package:
                self._main = package.main_part()
                self.sheets: list[tuple[Sheet, str]] = sheets_in(package, self._main)
                """Each with the name of its part."""
                self.tables = [
                    (sheet, package.xml(table))
                    for sheet, part in self.sheets
                    for table in package.links(part).all_of_kind("table")
                ]
                styles = package.links(self._main).of_kind("styles")
            self.index = self.edit(self._main)
            self.styles = self.edit(styles)
            self._types, self._links = self.edit("[Content_Types].xml"), self.edit(_links_of(self._main))
        if any(lock.get("lockStructure") in YES for lock in self.index.iterfind("{*}workbookProtection")):
            raise BadInput(f"{path} is protected, so no sheet may be added. Turn off Review > Protect Workbook.")

    def edit(self, part: str) -> Xml:
        name = self._members[part.lower()]
        if name not in self._edited:
            self._edited[name] = etree.fromstring(self._archive.read(name), etree.XMLParser(resolve_entities=False))
        return self._edited[name]

    def free_name(self, name: str) -> str:
        taken = {sheet.name.casefold() for sheet, _ in self.sheets}
        names = (f"{name} {n}" if n > 1 else name for n in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)

    def add_sheet(self, name: str, sheet: Xml, links: dict[Xml, str]) -> None:
        """It goes last, as names and views count sheets by their place. `links` gives each hyperlink its target."""
        entries = self.index.find("{*}sheets")
        id_key = next(key for key in entries[0].attrib if key.endswith("}id"))
        kinds = etree.QName(id_key).namespace
        number = 1 + max(int(entry.get("sheetId")) for entry in entries)
        folder = posixpath.dirname(self._main)
        while posixpath.join(folder, f"worksheets/sheet{number}.xml").lower() in self._members:
            number += 1
        target, link_id = f"worksheets/sheet{number}.xml", f"rIdEvidence{number}"
        part = posixpath.join(folder, target)
        add(entries, "sheet", name=name, sheetId=str(number)).set(id_key, link_id)
        add(self._links, "Relationship", Id=link_id, Type=f"{kinds}/worksheet", Target=target)
        add(self._types, "Override", PartName=f"/{part}", ContentType=_WORKSHEET)
        own = etree.Element(f"{{{_RELATIONSHIPS}}}Relationships", nsmap={None: _RELATIONSHIPS})
        for n, (link, address) in enumerate(links.items(), 1):
            link.set(id_key, f"rId{n}")
            add(own, "Relationship", Id=f"rId{n}", Type=f"{kinds}/hyperlink", Target=address, TargetMode="External")
        etree.cleanup_namespaces(sheet, top_nsmap={"r": kinds})
        self._edited |= {part: sheet, _links_of(part): own}

    def recalculate_on_opening(self) -> None:
        """A score that counts the answers has its old result saved."""
        if (settings := self.index.find("{*}calcPr")) is None:
            before = ("{*}sheets", "{*}functionGroups", "{*}externalReferences", "{*}definedNames")
            list(self.index.iterchildren(*before))[-1].addnext(settings := add(self.index, "calcPr"))
        settings.set("fullCalcOnLoad", "1")

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in dict.fromkeys((*self._archive.namelist(), *self._edited)):
                if name in self._edited:
                    tree = self._edited[name].getroottree()
                    archive.writestr(name, etree.tostring(tree, encoding="UTF-8", standalone=True))
                    continue
                member = self._archive.getinfo(name)
                with self._archive.open(member) as old, archive.open(copy(member), "w") as new:
                    shutil.copyfileobj(old, new)


def add(parent: Xml, tag: str, /, **attributes: str) -> Xml:
    """A last child, in its parent's namespace, which differs between the strict and the usual form of XLSX."""
    return etree.SubElement(parent, re.sub(r"[^}]*$", tag, parent.tag, count=1), attributes)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Unreadable as error:
        raise BadInput(f"{path} cannot be filled: {error}.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # what a damaged archive or part raises has no common base
        raise BadInput(f"{path} is damaged, or is no XLSX workbook. Open it and save it again as .xlsx.") from error


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
