"""Records as the three indexes of papers give them. They follow the services' documents, and no recording."""

from tests.support.server import Reply

TITLE = "Meltwater speeds up the Skerry glacier"
ABSTRACT = "We tracked the Skerry glacier for ten years. The glacier retreats by 14 metres a year."
DOI = "10.1000/ice.42"
EUROPEPMC = "/europepmc/webservices/rest"


def work(abstract=ABSTRACT, **fields):
    index = {}
    for position, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(position)
    return {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{DOI.upper()}",
        "title": TITLE,
        "publication_date": "2023-05-04",
        "authorships": [{"author": {"display_name": name}} for name in ("Ada Frost", "Bo Winter")],
        "abstract_inverted_index": dict(sorted(index.items())),
        "primary_location": {"source": {"display_name": "Journal of Ice"}},
        "best_oa_location": None,
    } | fields


def works(*records):
    return {"meta": {"count": len(records)}, "results": list(records)}


def entry(more="", title=TITLE, page="http://arxiv.org/abs/2301.00001v2"):
    summary = ABSTRACT.replace(". ", ".\n")
    return f"""<entry><id>{page}</id><published>2023-01-02T10:00:00Z</published><title>{title}</title>
        <summary>  {summary}</summary><author><name>A. Frost</name></author>{more}</entry>"""


def feed(*entries, total=None, status=200):
    body = f"""<?xml version="1.0" encoding="UTF-8"?>
        <feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"
            xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
        <opensearch:totalResults>{total or len(entries)}</opensearch:totalResults>{"".join(entries)}</feed>"""
    return Reply(body.encode(), status, {"content-type": "application/atom+xml"})


def article(**fields):
    return {
        "id": "123",
        "source": "MED",
        "doi": DOI,
        "title": f"{TITLE}.",
        "authorString": "Frost AM, Winter B.",
        "pubYear": "2023",
        "abstractText": f"<h4>Results</h4>{ABSTRACT}",
    } | fields


def articles(*records):
    return {"hitCount": len(records), "resultList": {"result": list(records)}}
