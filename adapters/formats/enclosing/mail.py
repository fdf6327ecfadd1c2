"""A message (EML), or a mailbox of them (mbox)."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import groupby
from typing import cast

from adapters.formats.decoding import decode
from adapters.formats.enclosing.members import Members, members
from adapters.formats.html import read_html
from adapters.formats.plain import read_plain
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block, shorten

_SEPARATOR = re.compile(rb"(?m)^From \S*+ [^\r\n]*\r?\n(?=>?[!-9;-~]+:)")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read_eml(file: RawFile) -> Parsed:
    with members() as inner:
        return _message(_parsed(_bytes(file)), inner)


def read_mbox(file: RawFile) -> Parsed:
    dates = []
    with members() as mailbox:
        for number, data in enumerate(filter(bytes.strip, _SEPARATOR.split(_bytes(file))), 1):
            with mailbox.noting(f"message {number}"), members() as inner:
                parsed = _message(_parsed(re.sub(rb"(?m)^>(>*From )", rb"\1", data)), inner)
                mailbox.include(f"message {number}", parsed)
                dates += [parsed.date] if parsed.date else []
        title = file.name.rpartition("/")[2] or "Mailbox"
        return Parsed(mailbox.blocks, title, max(dates, default=None), mailbox.notes)


def _bytes(file: RawFile) -> bytes:
    """Each part names its own encoding, unless an editor has saved the whole again and put a mark in front."""
    saved_again = file.data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    return (decode(file.data).encode() if saved_again else file.data).lstrip()


def _parsed(data: bytes) -> EmailMessage:
    return message_from_bytes(data, EmailMessage, policy=policy.default)


def _message(message: EmailMessage, inner: Members) -> Parsed:
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable("the message is encrypted or sealed; save a copy in plain text")
    fields = {name: _header(message, name) for name in ("Subject", "From", "To", "Cc", "Date")}
    date = _date(message)
    # A quote is weighed by who wrote it and when, so both stand in its `where`.
    sender = shorten(fields["From"].partition(" <")[0].strip('"'), 40)
    by = ", ".join(filter(None, (sender and f"from {sender}", str(date or ""))))
    blocks = [Block(f"{shorten(fields['Subject'], 60)} ({by})" if by else fields["Subject"], "heading", 1)]
    blocks += [Block(f"{name}: {value}") for name, value in fields.items() if value]
    attached = []
    for part in _parts(message):
        if part.get_content_type() in ("text/plain", "text/html") and not (part.get_filename() or part.is_attachment()):
            blocks += [replace(b, level=b.level + 1) if b.kind == "heading" else b for b in _body(part)]
        elif part.get_content_type() not in _SIGNATURES and not _decorates_body(part):
            attached.append(part)
    if names := ", ".join(filter(None, (_text(part.get_filename() or "") for part in attached))):
        blocks.append(Block(f"Attachments: {names}"))
    inner.include("", Parsed(blocks))
    for part in attached:
        _attach(part, inner)
    return Parsed(inner.blocks, fields["Subject"], date, inner.notes)


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives, the last one that says something, which is the one that a mail program shows."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    parts = cast(list[EmailMessage], list(part.iter_parts()))
    if part.get_content_subtype() == "alternative":
        shown = (
            each for each in parts if each.get_content_type() in ("text/plain", "text/html") or each.is_multipart()
        )
        parts = [each for each in shown if each.is_multipart() or _payload(each).strip()][-1:]
    for each in parts:
        yield from _parts(each)


def _body(part: EmailMessage) -> list[Block]:
    charset = part.get_content_charset()
    text = decode(_payload(part), f"charset={charset}" if charset else "").replace("\r\n", "\n")
    if part.get_content_type() == "text/html":
        return read_html(text)[1]
    blocks = []
    for quoted, lines in groupby(text.split("\n"), lambda line: line.startswith(">")):
        read = read_plain("\n".join(line.lstrip("> ") if quoted else line for line in lines))
        blocks += [replace(block, place="quoted message") for block in read] if quoted else read
    return blocks


def _attach(part: EmailMessage, inner: Members) -> None:
    name = _text(part.get_filename() or "")
    place = f"attachment {name}".strip()
    if part.get_content_maintype() == "message" and part.is_multipart():
        for message in part.iter_parts():
            with inner.noting(place), members() as forwarded:
                inner.include(place, _message(cast(EmailMessage, message), forwarded))
    elif inner.wants(name):
        inner.add(place, RawFile(inner.unpack(io.BytesIO(_payload(part))), name, str(part.get("Content-Type", ""))))


def _decorates_body(part: EmailMessage) -> bool:
    """A logo, or the style sheet of a web page that was saved as one file."""
    picture = part.get_content_maintype() == "image" and "Content-ID" in part
    return (picture or "Content-Location" in part) and not part.is_attachment()


def _payload(part: EmailMessage) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _header(message: EmailMessage, name: str) -> str:
    with suppress(ValueError, LookupError, AttributeError, TypeError):  # how the library fails on a malformed address
        return _text(str(message.get(name, "")))
    return ""


def _text(header: str) -> str:
    return " ".join(header.encode(errors="surrogateescape").decode(errors="replace").split())


def _date(message: EmailMessage) -> datetime.date | None:
    sent = getattr(message.get("Date"), "datetime", None) if _header(message, "Date") else None
    return sent.date() if sent else None
