"""From a config file, a question file and arguments to one `Settings`, or to an error with file, line and cause."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from adapters import registry
from orchestrator.errors import BadInput
from orchestrator.masking import holds_credential, mask, mask_credentials
from orchestrator.masking.addresses import mask_address
from orchestrator.model import settings as model
from orchestrator.model.settings import Settings, SourceSpec, unknown
from research.config.places import user_path
from research.config.sources import refuse_secret_addresses, source_spec

MAX_CAUSE = 500
OTHER_RATES = ("embedder", "jev_tokens")
SECTIONS: dict[str, type[model.Section]] = {
    "model": model.ModelSpec,
    "embedder": model.EmbedderSpec,
    "usd_per_million": model.Prices,
    "budget": model.Budget,
    "limits": model.Limits,
}
PLAIN_CAUSES = {
    "string_too_short": "is empty",
    "string_type": "should be text; put it in quotes",
    "string_unicode": "is not UTF-8 text",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number, with a point for decimals and no unit",
    "bool_parsing": "should be true or false",
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "tuple_type": "should be a list",
    "too_short": "is empty",
}


@dataclass(frozen=True)
class Layer:
    """Settings as one file, or the caller, gave them."""

    data: Mapping[str, Any]
    path: Path | None = None
    lines: Mapping[tuple[str | int, ...], int] = field(default_factory=dict)


def read_layer(path: str | os.PathLike[str]) -> Layer:
    from research.config.yaml_file import read_yaml

    file = read_yaml(user_path(path))
    return Layer(_lowered(file.data), file.path, file.lines)


def config_layers(config: str | os.PathLike[str] | None) -> list[Layer]:
    """The defaults of `--config`, else of `RESEARCH_CONFIG`, if any."""
    named = config or os.environ.get("RESEARCH_CONFIG")
    return [read_layer(named)] if named else []


def load_settings(
    *,
    file: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    given: Mapping[str, Any] | None = None,
) -> Settings:
    own, defaults = [*([read_layer(file)] if file else []), Layer(given or {})], config_layers(config)
    if not config and any(layer.data.get("follow") for layer in own):
        # What the earlier run was told beats the standing defaults, unless those keep everything on this machine.
        defaults = [replace(layer, data={"private": True}) for layer in defaults if _is_private(layer)]
    return settle([*defaults, *own])


def _is_private(layer: Layer) -> bool:
    return settle([replace(layer, data={"question": "?", "private": layer.data.get("private")})]).private


def names_a_file(given: str | os.PathLike[str]) -> bool:
    """`What goes in compose.yaml` is a question; `my questions/q.yaml` is a file if there is one."""
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"the first argument is one question or one path, not {type(given).__name__}")
    if not isinstance(given, str):
        return True
    return given.lower().endswith((".yaml", ".yml")) and (not re.search(r"\s", given) or os.path.isfile(given))  # noqa: PTH113


def settle(layers: Sequence[Layer]) -> Settings:
    """Later layers win. Paths become absolute, each from the folder of the file that named it."""
    layers, data = [_less_empty(layer) for layer in layers], dict[str, Any]()
    for layer in layers:
        for key, value in layer.data.items():
            data[key] = _over(key, data.get(key), value)
    if isinstance(entries := model.listed(data.get("sources")), list | tuple) and entries:
        data["sources"] = [_source(layers, position, entry) for position, entry in enumerate(entries)]
    for key in ("model", "embedder", "allow_hosts"):
        with _told_at(layers, (key,)):
            refuse_secret_addresses(data.get(key))
    with _told_at(layers, ()):
        settings = Settings.model_validate(data)
    _refuse_secrets(layers, settings)
    for role in ("judge", "writer"):
        _refuse_unknown(layers, (role,), role, [getattr(settings, role)], ("auto", *registry.names(role)))
    services = tuple(name for role in ("judge", "writer", "source") for name in registry.names(role))
    _refuse_unknown(layers, ("limits", "per_minute"), "service", settings.limits.per_minute, (*services, *OTHER_RATES))
    return settings


def _source(layers: Sequence[Layer], position: int, entry: object) -> SourceSpec:
    file, place = _giver(layers, ("sources",)).path, ("sources", position)
    with _told_at(layers, place):
        try:
            return source_spec(
                entry.model_dump() if isinstance(entry, SourceSpec) else entry, file.parent if file else Path()
            )
        except BadInput as error:
            raise BadInput(f"{_where(layers, place)}{error}") from None


@contextmanager
def _told_at(layers: Sequence[Layer], place: tuple[str | int, ...]) -> Iterator[None]:
    """Turn what is wrong with the value at this place into a message."""
    try:
        yield
    except ValueError as error:
        plain: ErrorDetails = {"type": "value_error", "loc": (), "msg": str(error), "input": None}
        problems = error.errors(include_url=False) if isinstance(error, ValidationError) else [plain]
        for problem in problems:
            problem["loc"] = (*place, *problem["loc"])
        # A misspelled key also leaves the right one missing, and a bad item leaves its list empty; say the cause.
        causes = [problem for problem in problems if problem["type"] not in ("missing", "too_short")] or problems
        raise BadInput("\n".join(dict.fromkeys(_where(layers, p["loc"]) + _told(p) for p in causes[:5]))) from None


def _refuse_unknown(
    layers: Sequence[Layer], place: tuple[str, ...], what: str, names: Iterable[str], known: tuple[str, ...]
) -> None:
    with _told_at(layers, place):
        for name in names:
            if name not in known:
                raise ValueError(unknown(what, name, known))


def _less_empty(layer: Layer) -> Layer:
    """A key with no value keeps the config's: `private:` alone must not undo it. Only a model can be turned off so."""
    empty = {key for key in Settings.model_fields if layer.data.get(key) is None} - {"model"}
    return replace(layer, data={key: value for key, value in layer.data.items() if key not in empty})


def _lowered(data: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in data.items()}


def _over(key: str, old: Any, new: Any) -> Any:
    """Mappings merge one level down. Naming another model keeps the server, and drops what was the old model's own."""
    if key == "model" and isinstance(new, str) and isinstance(old, Mapping):
        new = {"name": new}
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    old, new = _lowered(old), _lowered(new)
    if key == "model" and new.get("name", old.get("name")) != old.get("name"):
        old.pop("usd_per_million", None)
    if key in ("model", "embedder") and new.get("base_url", old.get("base_url")) != old.get("base_url"):
        old.pop("header_env", None)
    return old | new


def _refuse_secrets(layers: Sequence[Layer], settings: Settings) -> None:
    """Many a token would pass for a variable's name, and be printed as one that is not set."""
    holders = [(("sources", n), spec.options.get("header_env", {})) for n, spec in enumerate(settings.sources)]
    servers = [((key,), getattr(getattr(settings, key), "header_env", {})) for key in ("model", "embedder")]
    for place, headers in (*holders, *servers):
        if any(holds_credential(name) or (not name.isupper() and mask(name) != name) for name in headers.values()):
            raise BadInput(f"{_where(layers, (*place, 'header_env'))}header_env: {model.NAME_NOT_VALUE}.")


def _giver(layers: Sequence[Layer], place: tuple[str | int, ...]) -> Layer:
    """The layer that a value came from; for one that is missing, the last file."""
    holders = [layer for layer in layers if place and place[0] in layer.data]
    exact = [layer for layer in holders if place[0] != "sources" and place[:2] in layer.lines and len(place) > 1]
    return (exact or holders or [layer for layer in layers if layer.path] or list(layers))[-1]


def _where(layers: Sequence[Layer], place: tuple[str | int, ...]) -> str:
    layer = _giver(layers, place)
    if not layer.path:
        return ""
    lowered = tuple(part.lower() if isinstance(part, str) else part for part in place)
    line = next((layer.lines[lowered[:n]] for n in range(len(place), 0, -1) if lowered[:n] in layer.lines), 1)
    return f"{layer.path}:{line}: "


def _told(problem: ErrorDetails) -> str:
    """What a cause quotes may be a secret in the wrong place, or very long."""
    return mask_address(mask_credentials(_cause(problem)))[:MAX_CAUSE]


def _cause(problem: ErrorDetails) -> str:
    names = [part for part in problem["loc"] if isinstance(part, str) and part not in ("target", "[key]")]
    if problem["type"] == "extra_forbidden" and names[-1].endswith(("api_key", "apikey", "password")):
        return f"unknown key '{names[-1]}'. Secrets come only from the environment, such as OPENAI_API_KEY."
    if problem["type"] == "extra_forbidden":
        section = SECTIONS.get(names[-2]) if names[1:] else Settings
        known = tuple(section.model_fields) if section else ()
        return (
            f"{unknown('key', names[-1], known)}." if known else f"{'.'.join(names[:-1])}: unknown key '{names[-1]}'."
        )
    if problem["type"] == "missing":
        return f"'{'.'.join(names)}' is missing."
    if problem["type"] == "too_long":
        return f"{'.'.join(names)}: the list is too long; it may have at most {problem['ctx']['max_length']:,} entries."
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
    return f"{'.'.join(names)}{': ' if names else ''}{PLAIN_CAUSES.get(problem['type'], message)}."
