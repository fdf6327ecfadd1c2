import pytest

from orchestrator.errors import BadInput
from tests.support.indexes import write

PRICES = {"Acme": 12, "Bolt": 34, "[A]": 56}


@pytest.fixture
def shop(desk):
    files = {f"vendors/{name}/terms/plan.txt": f"The plan costs {usd} dollars." for name, usd in PRICES.items()}
    write(
        desk.folder, files | {"vendors/Acme/old.md": "The plan costs 9 dollars.", "own.txt": "The plan costs 1 euro."}
    )
    desk.configure(question="What does the plan cost?")
    return desk


def cited(desk):
    return [[source["id"] for source in sources] for sources in desk.column("sources")]


@pytest.mark.parametrize(
    "source",
    [
        {"docs": "vendors/{Vendor}", "include": "*.txt"},
        {"docs": "vendors/{Vendor}", "exclude": "/old.md"},
        {"docs": "./vendors/{vendor}/terms/plan.txt"},
        {"docs": "vendors", "include": ["/{vendor}/terms/"]},
    ],
)
def test_each_row_is_answered_from_the_part_of_the_folder_that_its_cell_names(shop, source):
    shop.configure(sources=[source])
    shop.rows({"vendor": "ACME"}, {"vendor": "Bolt"}, {"vendor": "[A]"})
    assert shop.run().ended == 3
    assert cited(shop) == [[f"{name}/terms/plan.txt"] for name in ("Acme", "Bolt", "[A]")]


@pytest.mark.parametrize("source", [{"docs": "vendors/{vendor}"}, {"docs": "vendors", "include": "{vendor}/**"}])
def test_no_cell_widens_a_row_or_reaches_outside_the_folder(shop, source):
    cells = ["", ".", "/", "..", "../own.txt", "Acme/../..", "..\\own.txt", str(shop.folder), "*", "**", "!x", "Nobody"]
    shop.configure(sources=[source])
    shop.rows(*({"vendor": cell} for cell in cells))
    shop.run()
    assert cited(shop) == [[]] * len(cells)
    assert shop.column("status")[:8] == ["invalid"] * 8


def test_a_column_is_not_filled_into_exclude(shop):
    shop.configure(sources=[{"docs": "vendors", "exclude": "{vendor}"}])
    shop.rows({"vendor": "Acme"})
    with pytest.raises(BadInput, match=r"exclude: \{vendor\} in the config is not filled"):
        shop.run()
