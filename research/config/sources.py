"""From one entry of `sources`, as people type it, to a `SourceSpec` that its plug-in has checked."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import get_origin

from adapters import registry
from orchestrator.errors import BadInput, explained
from orchestrator.masking.addresses import secret_parameters
from orchestrator.model.settings import SEVERAL, SourceSpec, unknown
from research.config.places import user_path


def source_spec(entry: object, folder: Path = Path()) -> SourceSpec:
    """Raises `ValueError`, or pydantic's kind of it. Paths become absolute, from `folder`."""
    entry = {entry: None} if isinstance(entry, str) else entry
    if not isinstance(entry, Mapping) or not entry:
        raise ValueError("a source is a name such as 'web', or a mapping such as 'docs: ./manuals'")
    refuse_secret_addresses(entry)
    given = {str(key).strip().lower(): value for key, value in entry.items()}
    if not (kinds := [key for key in given if key in registry.names("source")]):
        raise ValueError(_not_a_source(str(next(iter(entry)))))
    kind = kinds[0]
    model, target = registry.load("source", kind).Options, given.pop(kind)
    options = tuple(name for name in model.model_fields if name != "target")
    for key in given:
        if key not in options:
            two = f"'{kind}' and '{key}' are two sources; start each with '- '"
            raise ValueError(two if key in kinds else unknown(f"key of {kind}", key, (kind, *options)))
    field = model.model_fields.get("target")
    if field and field.is_required() and not target:
        raise ValueError(f"the source '{kind}' needs {field.description or 'a value'}, as in '{kind}: …'")
    if target and not field:
        raise ValueError(f"the source '{kind}' takes no address; write it as '- {kind}'")
    if target and isinstance(target, list | tuple | Mapping) and not get_origin(field.annotation):
        raise ValueError(f"'{kind}' takes one value; for more, start a line with '- {kind}:' for each")

    def located(written: str) -> str:
        path = folder / user_path(written)
        if not os.path.exists(path):  # noqa: PTH110 (Path's raises for a name that is too long)
            hint = " Only `research batch` fills in a {column}." if "{" in written else ""
            raise BadInput(f"{kind}: there is no file or folder {path.absolute()}.{hint}")
        return str(path.resolve())

    with explained(f"The source '{kind}' could not read its options", BadInput, but=ValueError):
        checked = model.model_validate(given | ({"target": target} if target else {}), context=located)
        stored = checked.model_dump(mode="json", exclude_defaults=True)
    return SourceSpec.model_validate({kind: stored.pop("target", None), **stored})


def refuse_secret_addresses(written: object) -> None:
    """Settings are stored and shown, and a run resumes from them, so no address in them may hold a secret."""
    if isinstance(written, Mapping | list | tuple):
        for part in written.items() if isinstance(written, Mapping) else written:
            refuse_secret_addresses(part)
    elif isinstance(written, str) and "://" in written and (names := secret_parameters(written)):
        raise ValueError(
            f"an address may not hold a secret, as it would be stored and shown, and its '{names[0]}' looks like one. "
            "Send that in a header, with header_env, or download the file and name it under 'docs'"
        )


def _not_a_source(name: str) -> str:
    if name.lower().startswith(("http://", "https://")):
        return "an address needs its kind, as in 'urls: https://…' or 'agentize: https://…'"
    if name.lower().partition(":")[0] in registry.names("source"):
        return "a source is a mapping such as 'docs: ./manuals', with a space after the colon"
    if re.search(r"[/\\.]", name):
        return f"a path needs its kind, as in 'docs: {name}'"
    return SEVERAL if "," in name else unknown("source", name, registry.names("source"))
