import json
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.http.reply import Reply
from orchestrator.errors import BadReply


def reply(body=b"", secrets=(), **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(400, named, body if isinstance(body, bytes) else json.dumps(body).encode(), "", secrets)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"error": "no query"}, "no query"),
        ({"error": {"message": "bad key", "code": "x"}}, "bad key"),
        ({"detail": {"error": "over the plan"}}, "over the plan"),
        ({"detail": [{"loc": ["body", "query"], "msg": "too long"}]}, "body.query: too long"),
        ({"error": {"code": "maxlag", "info": "lagged"}}, "lagged"),
        (b"<html><style>p {}</style><h1>Bad\n Gateway</h1>", "Bad Gateway"),
        (b"red \x1b[31m", "red [31m"),
    ],
)
def test_the_message_is_the_services_own_words(body, words):
    assert reply(body).message == words


def test_no_part_of_a_secret_survives_the_cut_of_a_long_message():
    for padding in range(280, 305):
        assert "sk-" not in reply({"error": "x" * padding + "sk-123456789"}, ("sk-123456789",)).message


@pytest.mark.parametrize("body", [b"[" * 500_000, b'{"a":' * 1000 + b"1" + b"}" * 1000])
def test_deeply_nested_json_is_refused(body):
    with pytest.raises(BadReply, match="nested too deeply"):
        reply(body).json()


def test_a_byte_order_mark_and_half_an_emoji_do_not_spoil_a_reply():
    body = b'\xef\xbb\xbf["cut \\ud83d", "\\ud83d\\ude00", "\\\\ud83d"]'
    assert reply(body).json() == ["cut \ufffd", "😀", "\\ud83d"]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": "2"}, 2),
        ({"retry_after": "0.25"}, 0.25),
        ({"retry_after": "9", "retry_after_ms": "150"}, 0.15),
        ({"retry_after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry_after": "soon"}, None),
        ({"retry_after": "nan"}, None),
        ({"retry_after": "-1"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read_in_each_of_its_forms(headers, seconds):
    assert reply(**headers).retry_after == seconds


def test_retry_after_may_be_a_date():
    assert 3000 < reply(retry_after=formatdate(time.time() + 3600, usegmt=True)).retry_after <= 3600


@given(st.binary() | st.text().map(str.encode), st.text())
def test_any_reply_has_a_short_printable_message_and_a_sane_wait(body, wait):
    odd = reply(body, retry_after=wait)
    assert len(odd.message) <= 300 and odd.message.isprintable()
    assert odd.retry_after is None or odd.retry_after >= 0
