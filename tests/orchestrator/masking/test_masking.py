"""What is masked, what is left, and what counts as a credential. Every secret here is made up."""

import random
import string
from urllib.parse import quote

import pytest

from orchestrator.masking import holds_credential, mask, mask_credentials, without_example_passwords
from orchestrator.masking.addresses import mask_address

RANDOM = "q8Zt3LmX0vKp7RwB2nYc5HdJ"
PHONES = ["+44 20 7946 0958", "+14155552671", "(415) 555-2671", "415.555.2671", "030/1234567", "01 23 45 67 89"]
PRIVATE = [*PHONES, "jo.b+news@mail.example.org", "josé@example.de", "9f86d081884c7d659a2feaa0c55ad015", RANDOM]
CREDENTIALS = [
    ("{}", "sk-" + RANDOM),
    ("{}", "ghp_" + RANDOM),
    ("{}", "AKIA" + "Q7XW2LMZ5TR8KD3P"),
    ("{}", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + RANDOM),
    ("{}", f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\nAB==\n-----END PRIVATE KEY-----"),
    ("Authorization: Bearer {}", "abc123def456"),
    ("Authorization: Basic {}", "am86aHVudGVyMg=="),
    ('"api_key": "{}",', "abc123def456"),
    ("my password is {}.", "hunter2"),
    ("postgres://{}@db/shop", "jo:hunter2"),
    ("https://a.test/?access_token={}&page=2", RANDOM),
]
HARMLESS = [
    "3.45.1 and 10.0.19041.1 and 192.168.100.200",
    "2024-01-15T10:30:00+01:00, 01.02.2024 12:30, 1990-2005",
    "$1,299,000.00 or 1 000 000 000 €",
    "0x80070005, ORA-00942, 55P03",
    "SKU 415-555-2671 and WH-1000XM5-BLK-2024-EU-001",
    "ISBN 978-0-306-40615-7 or 0306406152",
    "9223372036854775807, +2147483647 and 256 512 1024",
    "SQLITE_IOERR_SHORT_READ sqlite3_create_function_v2 getElementsByTagNameNS X509CertificateChainBuilder",
    "https://a.test/2024/01/how-to-use-sqlite3-in-2024?page=2 logo@2x.png react@18.2.0",
    "doi:10.1007/978-3-319-09575-2_199-1 (26/08/1852–1944)",
    "how do I rotate my API key",
    "Authorization: Bearer <token> or Bearer YOUR_ACCESS_TOKEN",
    "api_key=YOUR_KEY, password=${DB_PASSWORD}, token = get_token2()",
    "postgres://user:password@localhost/db",
    "the password is encrypted; password: scram-sha-256",
]


@pytest.mark.parametrize("private", PRIVATE)
def test_private_values_are_masked_whole_and_also_inside_a_url(private):
    marks = ("[phone]", "[email]", "[hex]", "[token]")
    assert mask(f"See {private}, then") in [f"See {mark}, then" for mark in marks]
    assert mask(f"/?q={quote(private, safe='')}&n=1") in [f"/?q={mark}&n=1" for mark in marks]


@pytest.mark.parametrize("private", PRIVATE)
def test_private_values_that_open_nothing_are_not_credentials(private):
    assert not holds_credential(f"What is {private}?")
    assert mask_credentials(private) == private


@pytest.mark.parametrize(("form", "secret"), CREDENTIALS)
def test_a_credential_is_found_and_only_it_is_masked(form, secret):
    assert holds_credential(form.format(secret))
    assert mask_credentials(form.format(secret)) == form.format("[token]")


@pytest.mark.parametrize("text", HARMLESS)
def test_facts_mentions_and_placeholders_are_left_alone(text):
    assert not holds_credential(text)
    assert mask(text) == text


def test_nearly_every_bare_random_token_is_masked():
    chance = random.Random(1)
    tokens = ["".join(chance.choices(string.ascii_letters + string.digits, k=32)) for _ in range(500)]
    assert sum(token in mask(f"use {token} here") for token in tokens) <= 10


@pytest.mark.parametrize(
    "pair",
    ["api_key=abc", "apiKey=a1", "access_token=SECRET", "X-Amz-Signature=00ff", "sig=a%2Bbcdefg", f"key={RANDOM}"],
)
def test_a_secret_in_an_address_is_known_by_its_name_or_its_look(pair):
    name = pair.partition("=")[0]
    assert mask_address(f"https://a.test/p?v=2&{pair}#top") == f"https://a.test/p?v=2&{name}=[token]#top"


@pytest.mark.parametrize(
    "query",
    ["q=api_key", "token=keyword", "key=title", f"pageToken={RANDOM}", "session=2024", "grid_key=b4", "secret=0"],
)
def test_other_parameters_stay(query):
    assert mask_address(f"https://a.test/?{query}") == f"https://a.test/?{query}"


@pytest.mark.parametrize(
    "question",
    ["My password is hunter2, why is it refused?", "Is password: Tr0ub4dor&3 allowed?", "Does password=Summer24 work?"],
)
def test_a_password_that_is_no_mere_example_stays_a_credential(question):
    assert holds_credential(without_example_passwords(question))
