import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.formats.office.sheets.number_formats import shown

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12, "@", "12"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (-5, "0;[Red]0", "-5"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1234.5, "[$USD] #,##0", "USD 1,235"),
        (1234.5, "#,##0.00 USD", "1,234.50 USD"),
        (420, "00000", "00420"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (12, '0 "days"', "12 days"),
        (0.00012, "0.00E+00", "1.20E-04"),
        (1.5, "# ?/?", "1 1/2"),
        (1, '"Yes";"Yes";"No"', "Yes"),
        (46098, "yyyy-mm-dd", "2026-03-17"),
        (46098, "DD/MM/YY", "17/03/2026"),
        (46098, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Tuesday, March 17, 2026"),
        (46098.604167, "m/d/yy h:mm AM/PM", "3/17/2026 2:30 PM"),
        (1.5, "[h]:mm", "36:00"),
        (75.5 / 86400, "mm:ss.0", "01:15.5"),
        (1e20, "yyyy", "1e+20"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it(value, code, text):
    assert shown(value, code) == text


def test_workbooks_from_old_macs_count_days_from_1904():
    assert shown(44636, "yyyy-mm-dd", from_1904=True) == "2026-03-17"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(), st.lists(st.sampled_from([*'0#?.,%/;"\\_* @-1[]', "E+", "yy", "m", "[h]", "[<5]"]), max_size=9))
def test_any_format_gives_text(value, pieces):
    assert isinstance(shown(value, "".join(pieces)), str)
