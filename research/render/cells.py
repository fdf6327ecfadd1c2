"""Text for a spreadsheet."""

from research.render.text import inert

# Some spreadsheets read the full-width forms as the plain ones.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def text_cell(text: str) -> str:
    """A CSV cell that a spreadsheet shows and never evaluates: what would start a formula gets an apostrophe."""
    cell = inert(text)
    return f"'{cell}" if cell.startswith("\t") or cell.lstrip().startswith(_FORMULA_STARTS) else cell
