"""The JSON Schema of a question file, for editors. It is made from the settings, so the two cannot drift apart."""

from typing import Any

from pydantic import TypeAdapter

from adapters import registry
from orchestrator.model.settings import Settings

DESCRIPTIONS = {
    "question": "What to find out. Required, except in a config file.",
    "sources": "Where to search. Default: web and wikipedia.",
    "include_domains": "Keep only results from these domains and their subdomains.",
    "exclude_domains": "Drop results from these domains and their subdomains.",
    "since": "Leave out sources dated before this: 2024-03-31, 2024-03 or 2024. Undated ones stay, and are marked.",
    "until": "Leave out sources dated after this day, month or year.",
    "queries": "The first round's queries. Default: the question.",
    "candidate_queries": "Queries that the judge may pick for a later round.",
    "max_rounds": "The most rounds of searching, over all resumptions.",
    "top_k": "The most results read in one round.",
    "judge": "Who picks what to read and when to stop. auto: jev with a key, else local, else lexical. Or model.",
    "writer": "Who writes the answer. auto: model if one is named, else extractive.",
    "model": "ollama/NAME, or a model on an OpenAI-compatible server, to write the answer. Else it is extractive.",
    "embedder": "What finds documents by meaning: auto (English), multilingual, none, or a model on a server.",
    "choices": "With a model: the short answer is one of these, or null.",
    "follow": "The id of a finished run, or its start. The question goes on from that run's.",
    "outline": "A report's sections, each best written as a question. Up to 50.",
    "max_sections": "The most sections that are planned for a report with no outline.",
    "budget": "What the run may spend, in working seconds, tokens and dollars. null means no limit.",
    "read_timeout": "Seconds for one whole attempt at a page.",
    "limits": "Pages open at once on one host, and requests a minute by service.",
    "allow_hosts": "Private hosts (host or host:port) that search results may lead to.",
    "private": "Talk only to loopback and allow_hosts.",
}


def question_schema() -> dict[str, Any]:
    schema: dict[str, Any] = _as_typed(TypeAdapter(Settings).json_schema())
    definitions, keys = schema["$defs"], schema["properties"]
    definitions["SourceSpec"] = _sources(definitions)
    for role in ("judge", "writer"):
        keys[role]["enum"] = ["auto", *registry.names(role)]
    keys["model"]["anyOf"].insert(0, {"type": "string"})
    for end in ("since", "until"):
        keys[end]["anyOf"].insert(0, {"type": "integer"})
    keys["sources"]["default"] = ["web", "wikipedia"]
    for name, key in keys.items():
        key["description"] = DESCRIPTIONS[name]
    del schema["required"]  # a config file has no question
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "research-loop question file"} | schema


def _as_typed(node: Any) -> Any:
    """Wherever a list is expected, one item alone may be written."""
    if isinstance(node, list):
        return [_as_typed(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_typed(value) for key, value in node.items() if key != "title"}
    return {"anyOf": [node, node["items"]]} if node.get("type") == "array" else node


def _sources(definitions: dict[str, Any]) -> dict[str, Any]:
    """Those that are installed. A source is written under its kind's name, which is not how it is held."""
    bare, mappings = [], []
    for kind in registry.names("source"):
        options = _as_typed(registry.load("source", kind).Options.model_json_schema())
        definitions.update(options.get("$defs", {}))
        target = options["properties"].pop("target", {"type": "null"})
        if "target" not in options.get("required", ()):
            bare.append(kind)
            target = {"anyOf": [target, {"type": "null"}]}
        keys = {kind: target, **options["properties"]}
        mappings.append({"type": "object", "required": [kind], "additionalProperties": False, "properties": keys})
    return {"anyOf": [{"enum": bare}, *mappings]}
