"""How much one document may be. Each is well above what people bring; docs/formats.md states them."""

MAX_BYTES = 100_000_000
MAX_MARKUP_BYTES = 30_000_000
"""Any format that is all text."""
MAX_CORPUS_BYTES = 1_000_000_000
MAX_CHARACTERS = 20_000_000
MAX_PDF_PAGES = 10_000
MAX_OCR_PAGES = 1_000
MAX_PIXELS = 150_000_000
MAX_UNPACKED_BYTES = 100_000_000
"""What is read of an archive, or the XML of an office file, whose pictures are never unpacked."""
MAX_MEMBERS = 5_000
MAX_NESTING = 4
"""Files within files, as a `.md.gz` in a ZIP that is attached to a message in a mailbox."""
MAX_XML_TAGS = 5_000_000
MAX_COLUMNS = 100
"""Columns past these lose their headers, and keep their text."""
MAX_ROWS = 1_048_576
"""Of a CSV file, as of a sheet in Excel."""
MAX_CELLS = 2_000_000
"""The filled cells of a workbook."""
MAX_SECONDS = 120
MAX_MEMORY_BYTES = 2_000_000_000

NO_TEXT = "it has no text, or only links"
PICTURED = "partly pictures, and any text in those is not read"
TOO_MANY_CELLS = f"it has more than {MAX_CELLS:,} filled cells; split it"
TOO_MUCH_TEXT = f"it holds more than {MAX_CHARACTERS:,} characters"


def too_large(limit: int) -> str:
    return f"it is larger than {limit // 1_000_000:,} MB"
