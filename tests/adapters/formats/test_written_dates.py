import pytest

from adapters.formats.parse import parse

BODY = "Staff choose a password of their own.\n\n" * 40


def date_of(text, name="policy.md"):
    return parse(text.encode(), name=name).date


@pytest.mark.parametrize(
    "line",
    [
        "Effective 1 March 2024",
        "Valid from 1st March 2024. It applies to all staff.",
        "**Last updated:** Friday, March 1, 2024",
        "Version 3 | Effective date: 2024-03-01 | Owner: IT",
        "This policy takes effect on 1 Mar 2024.",
        'This Agreement (the "Agreement") is dated as of March 1, 2024 by and between us.',
        "Published 2 May 2021 · Revised 1 March 2024 · Next review: 1 March 2027",
        "| Owner | IT |\n|---|---|\n| Effective date | 1 March 2024 |",
        "Stand: 01.03.2024",
        "Gültig ab 1. März 2024",
        "Dernière mise à jour le 1er mars 2024",
        "Última actualización: 1 de marzo de 2024",
        "生效日期：2024年3月1日",
        "1 March 2024",
    ],
)
def test_a_document_is_dated_by_what_its_head_says(line):
    assert date_of(f"# Passwords\n\n{line}\n\n{BODY}") == "2024-03-01"


@pytest.mark.parametrize(
    "line",
    [
        "Effective 01/03/2024",
        "Last updated March 2024",
        "Effective 31 February 2024",
        "The office opened on 1 March 2024.",
        "Effective 1 March 2024, the fee rises to 5 euros.",
        "The old law was amended on 1 March 2024.",
        "Date: 2024-03-01\n\nDate: 2024-04-01",
        "## 2024-03-01\n\nFixed.\n\n## 2024-02-01",
        f"{BODY}Updated 1 March 2024",
    ],
)
def test_an_ambiguous_or_mentioned_date_is_none(line):
    assert date_of(f"# Passwords\n\n{line}\n\n{BODY}") is None


def test_a_foot_dates_a_page_and_numbers_do_where_only_one_order_fits():
    assert date_of(f"{BODY}This page last modified on 2022-01-08 05:02:57 UTC") == "2022-01-08"
    assert date_of(f"Updated 3/25/2024\n\n{BODY}") == date_of(f"Updated 25/03/2024\n\n{BODY}") == "2024-03-25"


def test_text_comes_before_metadata_and_that_before_the_name():
    front, name = "---\ndate: 2023-02-02\n---\n", "hr/2022-01-01 policy.md"
    assert date_of(f"{front}Effective 2024-03-01", name) == "2024-03-01"
    assert date_of(f"{front}Text.", name) == "2023-02-02"
    assert date_of("Text.", name) == "2022-01-01"
    assert date_of("From: a@b.example\nDate: 2 Feb 2023 10:00 +0000\n\nEffective 2024-03-01", "a.eml") == "2023-02-02"


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("minutes_20240301.txt", "2024-03-01"),
        ("Minutes 1 March 2024.txt", "2024-03-01"),
        ("minutes-01-03-2024.txt", None),
        ("Scan_2024-03-01.txt", None),
        ("order 120240301.txt", None),
        ("2024-01-01 to 2024-03-01.txt", None),
    ],
)
def test_a_name_dates_a_file_unless_it_tells_of_copying(name, date):
    assert date_of("Text.", name) == date
