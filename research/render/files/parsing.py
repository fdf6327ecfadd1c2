"""Our own Markdown, read back."""

import re

from markdown_it import MarkdownIt

from orchestrator.model.result import RunResult
from research.render import contents
from research.render.markdown import markdown
from research.render.text import is_link

_FOLDERS = re.compile(r"(?<=')(?:/|[A-Z]:\\)[^']*[/\\](?=[^']*')|(?<!\S)(?:/|[A-Z]:\\)\S*[/\\]")
"""All but the last step of a path in a caution, such as one that gives a command."""


class WebLinksOnly(MarkdownIt):
    """Nothing in it is taken for HTML."""

    def __init__(self) -> None:
        super().__init__("js-default")

    def validateLink(self, url: str) -> bool:
        return is_link(url)


def to_hand_on(result: RunResult) -> str:
    """A link into the sender's folder is of no use to the reader and shows its path, so the file is named instead."""

    def local(url: str | None) -> bool:
        return bool(url and url.lower().startswith("file:"))

    data, not_found = result.model_dump(), contents.gaps(result)[0]
    for source in data["sources"]:
        if local(source["url"]):
            source |= {
                "url": "",
                "publisher": source["publisher"] or source["id"] * (source["title"] not in ("", source["id"])),
            }
    for claim in (claim for part in (data, *data["sections"]) for claim in part["claims"]):
        for citation in claim["citations"]:
            if local(citation.get("url")):
                del citation["url"]
    data["gaps"] = [_FOLDERS.sub("…/", gap) if gap not in not_found else gap for gap in result.gaps]
    return markdown(RunResult.model_validate(data))
