"""Small PDF and DOCX files, made on the spot."""

import io

import docx


def pdf(*pages, trailer=""):
    """One page for each string, a line of it to a line. An empty string gives a page with no text, as a scan has."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    kids = []
    for page in pages:
        stream = "BT /F1 10 Tf 14 TL 50 750 Td " + "".join(f"({line}) Tj T* " for line in page.splitlines()) + "ET"
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects)} 0 R "
            "/Resources << /Font << /F1 3 0 R >> >> >>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>"
    return assembled(objects, trailer)


def assembled(objects, trailer):
    """A PDF file of these objects, of which the first is its catalogue."""
    body, table = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{end}".encode("cp1252")


def encrypted_pdf():
    key = "ab" * 32
    return pdf(
        "Secret", trailer=f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    )


def word(build):
    """`build` is given a new python-docx document to fill."""
    document = docx.Document()
    build(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()
