from email.message import EmailMessage

import pytest

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable


def message(subject="Boiler", body="The visit is on 14 April.", day=2, **how):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Berg <zoe@example.com>", subject
    mail["Date"] = f"{day} Mar 2026 09:15:00 +0000"
    mail.set_content(body, **how)
    return mail


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda d: d.decode().encode("utf-16"),
    ],
)
def test_a_message_has_its_sender_and_date_however_it_was_saved(save):
    mail = message("Café", "Meet at the café.", charset="iso-8859-1", cte="quoted-printable")
    document = parse(save(bytes(mail)), name="a.eml")
    (passage,) = document.passages
    assert (document.title, document.date) == ("Café", "2026-03-02")
    assert passage.where == "Café (from Zoë Berg, 2026-03-02)"
    assert "From: Zoë Berg <zoe@example.com>" in passage.text and passage.text.endswith("Meet at the café.")


def test_attachments_are_read_or_named_and_one_alternative_is_enough():
    mail = message()
    mail.add_alternative("<p>The visit is on <b>14 April</b>.", subtype="html")
    mail.add_attachment("Item,Price\nValve,265\n", subtype="csv", filename="offer.csv")
    mail.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    mail.add_attachment(message("Earlier", "It was 9 April."))
    document = parse(bytes(mail), name="a.eml")
    body, offer, earlier = document.passages
    assert body.text.count("14 April") == 1
    assert (offer.where, offer.text) == ("attachment offer.csv > row 2", "Item: Valve | Price: 265")
    assert earlier.where.startswith("attachment > Earlier") and "9 April" in earlier.text
    assert document.notes == ("it holds files of kinds that are not read (1 EXE)",)


def test_what_a_reply_quotes_is_told_from_the_reply():
    _, quoted = parse(bytes(message(body="Make it 15.\n\n> The price is 12.\n")), name="a.eml").passages
    assert quoted.where.startswith("quoted message") and quoted.text == "The price is 12."


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_each_message_of_a_mailbox_is_cited_by_its_number(name):
    mails = [message(body="Hello.\n\n>From now on it is 4."), message("Gate", "It is shut.", day=9)]
    document = parse(b"".join(b"From zoe@example.com Mon Mar  2 09:15:00 2026\n%b\n" % m for m in mails), name=name)
    first, second = document.passages
    assert first.text.endswith("\nFrom now on it is 4.")
    assert (second.where, document.date) == ("message 2 > Gate (from Zoë Berg, 2026-03-09)", "2026-03-09")


def test_broken_headers_lose_no_text_and_encryption_is_named():
    broken = b'From: <<"@\nTo: a@[\nDate: soon\nContent-Type: text/plain; charset=bogus\n\nIt is 4.'
    assert parse(broken, name="a.eml").passages[0].text.endswith("It is 4.")
    with pytest.raises(Unreadable, match="encrypted"):
        parse(b"Content-Type: application/pkcs7-mime\n\nMIAGCSqG", name="a.eml")
