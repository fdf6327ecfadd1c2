"""Find plug-ins by their entry points. Ours register as any other does, and none is imported before it is named."""

from functools import cache, reduce
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from orchestrator.errors import BadInput, explained

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Role = Literal["source", "judge", "writer", "format"]
Targets = dict[str, list[str]]
"""For each name, the `module:object` of every package that offers it."""

handed_down: dict[Role, Targets] = {}
"""What a parent process has found. Looking again would cost a parsing process 60 ms, which is half of its start."""


def installed(role: Role) -> "list[EntryPoint]":
    return sorted(_all().select(group=f"research_loop.{role}s"), key=lambda point: point.name)


def targets(role: Role) -> Targets:
    if role in handed_down:
        return handed_down[role]
    found: Targets = {}
    for point in installed(role):
        found.setdefault(point.name, []).append(f"{point.module}:{point.attr or ''}")
    return found


@cache
def names(role: Role) -> tuple[str, ...]:
    return tuple(targets(role))


@cache
def load(role: Role, name: str) -> Any:
    """Raises `BadInput`, which names the plug-in."""
    if not (offered := targets(role).get(name)):
        raise BadInput(f"The {role} '{name}' is not installed. `research plugins` lists those that are.")
    if len(offered) > 1:
        raise BadInput(f"The {role} '{name}' comes from both {_packages(role, name)}. Uninstall one.")
    module, _, path = offered[0].partition(":")
    with explained(f"The {role} '{name}' failed to import", BadInput):
        plugin = reduce(getattr, filter(None, path.split(".")), import_module(module))
    # By name, so that a worker that only parses need not import the ports.
    base = f"{role.title()}Plugin"
    if role != "format" and base not in (parent.__name__ for parent in getattr(plugin, "__mro__", ())):
        raise BadInput(f"The {role} '{name}' of {_packages(role, name)} is not a subclass of research.plugins.{base}.")
    return plugin


def package(point: "EntryPoint") -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


def _packages(role: Role, name: str) -> str:
    return " and ".join(package(point) for point in installed(role) if point.name == name)


@cache
def _all() -> Any:
    """Its class differs between Python 3.11 and 3.12."""
    from importlib.metadata import entry_points

    return entry_points()
