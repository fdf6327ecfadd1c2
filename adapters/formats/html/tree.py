"""What the walk asks of selectolax's tree, where the library's own answer is another."""

from collections.abc import Iterator
from typing import Any, Literal

Element = Any
"""A node of the tree. Its stubs make every step optional, which a walk that has checked the tag is not."""


def attribute(element: Element, name: str) -> str:
    """Empty when it is absent or has no value."""
    return element.attributes.get(name) or ""


def children(element: Element) -> Iterator[Element]:
    return (child for child in element.iter() if child.is_element_node)


def sibling(element: Element, side: Literal["prev", "next"]) -> Element:
    """The nearest element on that side, or None."""
    node = getattr(element, side)
    while node is not None and not node.is_element_node:
        node = getattr(node, side)
    return node


def holds(element: Element, selector: str) -> bool:
    """Whether something inside it matches. The library counts the element itself too."""
    found = element.css_first(selector)
    if found is not None and found.mem_id == element.mem_id:
        return any(child.css_first(selector) is not None for child in children(element))
    return found is not None
