"""Gzip, ZIP and tar. Nothing is written to disk, so a member's name is only ever a label."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib

from adapters.formats import parse
from adapters.formats.enclosing.members import Members, members
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile

_DAMAGED = "the archive is damaged or cut short; copy it again"
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError)
_NO_DOCUMENT = re.compile(r"(?:^|/)(?:\.(?!\.?/)|~\$|__MACOSX/|node_modules/|__pycache__/)")
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


def read_gzip(file: RawFile) -> Parsed:
    name = re.sub(r"(?i)\.gz$", "", re.sub(r"(?i)\.tgz$", ".tar", file.name))
    with members() as inner:
        try:
            # A server, or a browser that saves the file, may have unpacked it and kept its name.
            packed = file.data.startswith(b"\x1f\x8b")
            data = inner.unpack(gzip.GzipFile(fileobj=io.BytesIO(file.data))) if packed else file.data  # type: ignore[arg-type]
        except _DAMAGE as error:
            raise Unreadable(_DAMAGED) from error
        return parse.read(RawFile(data, name, web=file.web))


def read_zip(file: RawFile) -> Parsed:
    with members() as inner:
        try:
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                named = ((_name(member), member) for member in archive.infolist() if member.file_size)
                wanted = [(name, member) for name, member in named if _is_wanted(inner, name)]
                inner.expect(files=len(wanted), size=sum(member.file_size for _, member in wanted))
                for name, member in wanted:
                    _add_zipped(inner, archive, name, member)
        except (*_DAMAGE, NotImplementedError) as error:
            raise Unreadable(_DAMAGED) from error
        return Parsed(inner.blocks, _title(file), notes=inner.notes)


def read_tar(file: RawFile) -> Parsed:
    with members() as inner:
        try:
            with tarfile.open(fileobj=io.BytesIO(file.data), mode="r:", errors="replace") as archive:
                wanted = [each for each in archive if each.isfile() and each.size and _is_wanted(inner, each.name)]
                inner.expect(files=len(wanted))
                for member in wanted:
                    if stream := archive.extractfile(member):
                        inner.add(member.name.removeprefix("./"), RawFile(inner.unpack(stream), member.name))
        except _DAMAGE as error:
            raise Unreadable(_DAMAGED) from error
        return Parsed(inner.blocks, _title(file), notes=inner.notes)


def _add_zipped(inner: Members, archive: zipfile.ZipFile, name: str, member: zipfile.ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED:
        inner.note(name, "it is encrypted; unpack it into the folder")
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others cannot be read in part
        inner.note(name, "it is packed by a method that is not read; unpack it into the folder")
    else:
        try:
            with archive.open(member) as stream:
                inner.add(name, RawFile(inner.unpack(stream), name))
        except _DAMAGE:
            inner.note(name, "it is damaged; copy the archive again")


def _is_wanted(inner: Members, name: str) -> bool:
    return not _NO_DOCUMENT.search(name) and inner.wants(name)


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names and does not say so."""
    name = member.filename.replace("\\", "/")
    if member.flag_bits & _UTF8_NAME or name.isascii():
        return name
    unicode = name.encode("cp437", "replace").decode(errors="replace")
    return name if "\ufffd" in unicode else unicode


def _title(file: RawFile) -> str:
    """Or its first member's heading would pass for it."""
    return file.name.rpartition("/")[2] or "Archive"
