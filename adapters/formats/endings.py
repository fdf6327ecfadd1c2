"""Which format a file's name or content type asks for. The registry has a plug-in for each ending."""

import re

from adapters import registry

_NAMED_FOR_THEIR_JOB = frozenset("readme news changelog changes install todo license licence copying notice".split())
"""What follows the dot in README.Debian is no format."""
_GENERATED = re.compile(r"(?:.*[.-]min|searchindex)\.js|.*-lock\.(?:json|yaml)")
_SUBTYPES = {"xhtml+xml": "xhtml", "markdown": "md", "rfc822": "eml", "gzip": "gz", "tab-separated-values": "tsv"}


def of_name(name: str) -> str:
    """The longest registered ending, so `a.rst.txt` is not plain text. Empty when there is none."""
    name = re.sub(r"(?<=\.log)\.[\d-]+$", "", name.lower())  # one that was rotated
    name = re.sub(r"(?<!\.so)\.[1-9](?:p|pm|ssl|perl|x|t|tcl|type|const)?$", ".man", name)
    name = re.sub(r"(?:^|/)(?:docker|container|make|jenkins)file$", "a.sh", name)
    parts = name.rpartition("/")[2].split(".")[1:]
    endings = (".".join(parts[-count:]) for count in (2, 1))
    return next((ending for ending in endings if ending in registry.names("format")), "")


def of_content_type(content_type: str) -> str:
    subtype = content_type.lower().partition(";")[0].strip().partition("/")[2].removeprefix("x-")
    ending = _SUBTYPES.get(subtype, subtype)
    return ending if ending in registry.names("format") else ""


def is_read(name: str) -> bool:
    """Whether a file of this name, in a folder or an archive, is taken for a document."""
    name = name.rpartition("/")[2].lower().removesuffix(".gz")
    stem, dot, _ = name.partition(".")
    return not dot or stem in _NAMED_FOR_THEIR_JOB or (bool(of_name(name)) and not _GENERATED.fullmatch(name))
