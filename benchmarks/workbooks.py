"""How the time to read a workbook grows with its rows: python benchmarks/workbooks.py [ROWS]

Fails if ten times the rows take more than eleven times as long.
"""

import datetime
import io
import sys
import time
import zipfile

import openpyxl

from adapters.formats.parse import parse

HEADER = ("Order", "Customer", "Due", "Count", "Price", "Paid")


def rows(count: int) -> list[tuple[object, ...]]:
    day = datetime.date(2026, 1, 1)
    orders = (
        (f"N-{n}", f"Shop {n % 977}", day + datetime.timedelta(n % 365), n % 50, n / 8, n % 3 == 0)
        for n in range(count)
    )
    return [HEADER, *orders]


def xlsx(count: int) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    for row in rows(count):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(count: int) -> bytes:
    cells = ("".join(f"<table-cell><p>{cell}</p></table-cell>" for cell in row) for row in rows(count))
    table = "".join(f"<table-row>{row}</table-row>" for row in cells)
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", f"<c><body><spreadsheet><table>{table}</table></spreadsheet></body></c>")
    return saved.getvalue()


def csv(count: int) -> bytes:
    return "\n".join(",".join(map(str, row)) for row in rows(count)).encode()


def seconds(data: bytes, name: str) -> float:
    start = time.process_time()
    parse(data, name=name)
    return time.process_time() - start


def main(count: int) -> int:
    worst = 0.0
    for make in (xlsx, ods, csv):
        name, small, large = f"orders.{make.__name__}", make(count), make(10 * count)
        # In turns, and the same rows in each, so that a busy machine slows both alike.
        turns = [(sum(seconds(small, name) for _ in range(10)) / 10, seconds(large, name)) for _ in range(3)]
        few, many = map(min, zip(*turns, strict=True))
        worst = max(worst, many / few)
        print(f"{name}: {count:,} rows {few:.2f} s, {10 * count:,} rows {many:.2f} s of CPU, {many / few:.1f} times")
    return int(worst > 11)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
