"""Find plug-ins by their entry points. Ours register as any other does, and none is imported before it is named."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from orchestrator.errors import BadInput, explained

Role = Literal["source", "judge", "writer", "format"]


def installed(role: Role) -> list[EntryPoint]:
    return sorted(_all().select(group=f"research_loop.{role}s"), key=lambda point: point.name)


@cache
def names(role: Role) -> tuple[str, ...]:
    return tuple(dict.fromkeys(point.name for point in installed(role)))


@cache
def load(role: Role, name: str) -> Any:
    """Raises `BadInput`, which names the plug-in."""
    points = [point for point in installed(role) if point.name == name]
    if not points:
        raise BadInput(f"The {role} '{name}' is not installed. `research plugins` lists those that are.")
    if len(points) > 1:
        raise BadInput(f"The {role} '{name}' comes from both {' and '.join(map(package, points))}. Uninstall one.")
    with explained(f"The {role} '{name}' failed to import", BadInput):
        plugin = points[0].load()
    # By name, so that a worker that only parses need not import the ports.
    base = f"{role.title()}Plugin"
    if role != "format" and base not in (parent.__name__ for parent in getattr(plugin, "__mro__", ())):
        raise BadInput(f"The {role} '{name}' of {package(points[0])} is not a subclass of research.plugins.{base}.")
    return plugin


def package(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


@cache
def _all() -> Any:
    """Its class differs between Python 3.11 and 3.12."""
    return entry_points()
