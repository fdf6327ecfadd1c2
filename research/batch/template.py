"""From a row's cells to its question. Only the columns that the config names reach the loop, and only as text."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from adapters.sources.docs.options import is_site
from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings, listed
from research.batch.forms.cells import name_key, text_of
from research.batch.narrowing import Narrowing
from research.config.question_file import Layer, settle
from research.render.text import inert, one_line

FILLED = ("question", "queries", "include_domains")
NOT_FILLED = ("candidate_queries", "exclude_domains", "choices")
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*\w[^{}]*)\}")


class Template:
    def __init__(self, config: Sequence[Layer]) -> None:
        refuse_fields(config, NOT_FILLED, f"since columns fill only {', '.join(FILLED)} and docs")
        config, self._narrowings = _without_docs_fields(config)
        self._texts = {key: _texts(key, _merged(config).get(key)) for key in FILLED}
        self._texts["docs"] = [text for each in self._narrowings.values() for text in (each.below, *each.include)]
        if not self._texts["question"] or not any(map(_names, self._texts.values())):
            self._texts["question"] = ["{question}"]
        self.columns = tuple(dict.fromkeys(name for texts in self._texts.values() for name in _names(texts)))
        """Those that the input must have."""
        self._keys = tuple(map(name_key, self.columns))
        self.makes_question = [name_key(text) for text in self._texts["question"]] != ["{question}"]
        """The question is more than the column of that name."""
        # Checked with a harmless value in every field, so that a fault of the config is told once, with its line.
        sample = self._fill(dict.fromkeys(self._keys, "example.com"))
        layers = [replace(layer, data={**layer.data, **sample}) for layer in config]
        self.base = settle(layers or [Layer(sample)])

    def own(self, cells: Mapping[str, object]) -> dict[str, Any]:
        """The settings in which this row differs from `base`. Raises `BadInput` for a row that cannot be asked."""
        texts = {key: text_of(cell) for name, cell in cells.items() if (key := name_key(name)) in self._keys}
        # A line break or a hard space in a name is layout. In a whole question it may be meant.
        values = {key: inert(text).strip() if key == "question" else one_line(text) for key, text in texts.items()}
        settings: Settings = settle([Layer(self._fill(values))])
        own = {key: getattr(settings, key) for key in FILLED}
        if self._narrowings:
            sources = list(self.base.sources)
            for position, narrowing in self._narrowings.items():
                sources[position] = narrowing.narrowed(sources[position], partial(_filled, values))
            own["sources"] = tuple(sources)
        return own

    def _fill(self, values: Mapping[str, str]) -> dict[str, Any]:
        def empty(texts: Sequence[str]) -> list[str]:
            return [name for name in _names(texts) if not values.get(name_key(name))]

        filled = partial(_filled, values)
        question, queries, domains = (self._texts[key] for key in FILLED)
        if names := empty([*question, *self._texts["docs"]]):
            raise BadInput(f"'{names[0]}' is empty.")
        usable = [text for text in domains if not empty([text])]
        included = [domain for text in usable for domain in (_domains(filled(text)) if _names([text]) else [text])]
        if domains and not included:
            raise BadInput(f"'{_names(domains)[0]}' is empty, and without it include_domains would allow every site.")
        return {
            "question": filled(question[0]),
            "queries": [filled(text) for text in queries if not empty([text])],
            "include_domains": included,
        }


def refuse_fields(config: Sequence[Layer], keys: Sequence[str], why: str) -> None:
    """A {column} that nothing fills would be searched for as it stands."""
    given = _merged(config)
    for key in keys:
        if names := _names(_texts(key, given.get(key))):
            raise BadInput(f"{key}: {{{names[0]}}} in the config is not filled in, {why}.")


def _filled(values: Mapping[str, str], text: str, each: Callable[[str], str] = str) -> str:
    """One pass, so braces inside a value are never read as a field."""
    return _FIELD.sub(lambda found: each(values[name_key(found[1])]) if found[1] else found[0][0], text)


def _without_docs_fields(config: Sequence[Layer]) -> tuple[list[Layer], dict[int, Narrowing]]:
    """The config with each `docs` source cut back to its fixed folder, and by position how cells narrow them."""
    layers, narrowings = list(config), dict[int, Narrowing]()
    at = max((n for n, layer in enumerate(layers) if layer.data.get("sources")), default=None)
    if at is None or not isinstance(entries := listed(layers[at].data["sources"]), list | tuple):
        return layers, narrowings
    sources, home = list(entries), (layers[at].path or Path()).parent
    for position, entry in enumerate(entries):
        given = {str(key).strip().lower(): value for key, value in entry.items()} if isinstance(entry, Mapping) else {}
        if len(paths := _texts("docs", given.get("docs"))) != 1:
            continue
        path, include = paths[0], _texts("include", given.get("include"))
        if any(re.search(r"\{.*,.*\}", pattern) for pattern in include):
            continue  # *.{pdf,docx} is no column, and the source says what to write instead
        refuse_fields([Layer(given)], ["exclude"], "since a cell may only narrow by docs and include")
        folder, below = path, ""
        if _names([path]) and not (home / path).exists():  # a folder may have braces in its name
            if is_site(path):
                raise BadInput("docs: {column} is not filled into an address. Put it in include.")
            folder = re.sub(r"[^/\\]*$", "", path.partition("{")[0])
            below = path.removeprefix(folder)
        if below or _names(include):
            narrowings[position] = Narrowing(below, include)
            sources[position] = given | {"docs": folder or ".", "include": ()}
    if narrowings:
        layers[at] = replace(layers[at], data={**layers[at].data, "sources": sources})
    return layers, narrowings


def _merged(config: Sequence[Layer]) -> dict[str, Any]:
    return {key: value for layer in config for key, value in layer.data.items()}


def _texts(key: str, value: object) -> list[str]:
    """YAML reads a bare {column} as a mapping with no value."""
    if isinstance(value, list | tuple) and key != "question":
        return [text for item in value for text in _texts(key, item)]
    if isinstance(value, Mapping) and list(value.values()) == [None]:
        return [f"{{{next(iter(value))}}}"]
    if isinstance(value, Mapping | list | tuple):
        raise BadInput(f"{key}: should be text; put it in quotes.")
    return [] if value is None else [str(value)]


def _names(texts: Sequence[str]) -> list[str]:
    return [name.strip() for text in texts for name in _FIELD.findall(text) if name]


def _domains(text: str) -> list[str]:
    """A cell may list several. A word such as `com` or `n/a` is none, though the settings would take it for one."""
    named = re.findall(r"[^\s,;]+", text)
    for domain in named:
        if not re.match(r"(\w+://)?(\*?\.)?(([\w-]+\.)+[\w-]+\.?|localhost)([:/?#]|$)", domain):
            raise BadInput(f"include_domains: '{domain[:80]}' is not a domain.")
    return named
