"""How fast PDFs are read, and whether any words are lost: python benchmarks/pdfs.py FILE_OR_FOLDER ...

Seconds are CPU time of one process. "Words kept" is the share of the distinct words on each page, as PDFium gives them,
that are in the passages of that page or the one before. Running headers and tables of contents are among the rest.
"""

import argparse
import re
import time
from collections import defaultdict
from pathlib import Path

import pypdfium2

from adapters.formats.parse import parse


def words(text):
    return set(re.findall(r"[^\W\d]{3,}|\d[\d,.]*\d", text.lower()))


def measure(path):
    data = path.read_bytes()
    began = time.process_time()
    passages = parse(data, name=path.name).passages
    seconds = time.process_time() - began
    read = defaultdict(set)
    for passage in passages:
        read[int(passage.where.split()[1])] |= words(f"{passage.where} {passage.text}")
    pages = [words(page.get_textpage().get_text_range().replace("\ufffe", "")) for page in pypdfium2.PdfDocument(data)]
    kept = sum(len(page & (read[number] | read[number - 1])) for number, page in enumerate(pages, 1))
    return len(pages), seconds, sum(passage.kinds.count("r") for passage in passages), kept, sum(map(len, pages))


def show(name, pages, seconds, rows, kept, total):
    print(f"| {name} | {pages:,} | {pages / seconds:.0f} | {rows:,} | {kept / max(1, total):.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    paths = parser.parse_args().paths
    print("| File | Pages | Pages a CPU second | Table rows | Words kept |\n|---|---|---|---|---|")
    figures = []
    for file in (file for path in paths for file in (sorted(path.rglob("*.pdf")) if path.is_dir() else [path])):
        figures.append(measure(file))
        show(file.name, *figures[-1])
    show("All", *map(sum, zip(*figures, strict=True)))


if __name__ == "__main__":
    main()
