"""PDF to blocks.

A PDF holds only letters and strokes at places. `text_layer`, `drawing` and `annotations` take them from PDFium, or
`adapters.formats.ocr` from a scan, as a `page.PaperSheet`. `flow` then reads the sheets as a person would: `lines`,
`margins`, `ruled` tables, `columns`, `aligned` tables, `paragraphs`, `headings` and `rows`, in that order.
"""
