"""Which format a file's name or content type asks for. The registry has a plug-in for each ending."""

from adapters import registry

_NAMED_FOR_THEIR_JOB = frozenset("readme news changelog changes install todo license licence copying notice".split())
"""What follows the dot in README.Debian is no format."""
_SUBTYPES = {"xhtml+xml": "xhtml", "markdown": "md", "rfc822": "eml", "tab-separated-values": "tsv"}


def of_name(name: str) -> str:
    """The longest registered ending, so `a.rst.txt` is not plain text. Empty when there is none."""
    parts = name.rpartition("/")[2].lower().split(".")[1:]
    endings = (".".join(parts[-count:]) for count in (2, 1))
    return next((ending for ending in endings if ending in registry.names("format")), "")


def of_content_type(content_type: str) -> str:
    subtype = content_type.lower().partition(";")[0].strip().partition("/")[2].removeprefix("x-")
    ending = _SUBTYPES.get(subtype, subtype)
    return ending if ending in registry.names("format") else ""


def is_read(name: str) -> bool:
    """Whether a file of this name, in a folder or an archive, is taken for a document."""
    stem, dot, _ = name.rpartition("/")[2].partition(".")
    return not dot or bool(of_name(name)) or stem.lower() in _NAMED_FOR_THEIR_JOB
