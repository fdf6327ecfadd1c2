"""What a question file may say. The first event of a run freezes one `Settings`.

Stored runs are read back through these same rules, so none may grow stricter. A new check goes in `question_file.py`.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from orchestrator.model.period import Period, first_day, last_day
from orchestrator.model.values import Value

MAX_QUESTION = 10_000
MAX_SECTIONS = 50
OLLAMA = "ollama/"
SLOW_TIMEOUT, SLOW_BUDGET = 240.0, 1200.0
"""The default seconds with `ollama/NAME`. A CPU can take two minutes to read a prompt, and as long to reply."""
NAME_NOT_VALUE = "give the name of an environment variable here, never its value"
SEVERAL = "these are several values in one; write a list, as in [a, b]"


def unknown(what: str, name: object, known: tuple[str, ...]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    near = get_close_matches(str(name).lower(), known, n=1)
    hint = f"did you mean '{near[0]}'?" if near else f"known: {', '.join(known)}"
    return f"unknown {what} '{name}' ({hint})"


def listed(value: object) -> object:
    return () if value is None else (value,) if isinstance(value, str | int | float | Mapping) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def http_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.username or parts.password:
        raise ValueError("an address may not hold a user name or password; name a variable in header_env instead")
    if re.search(r"\shttps?://", value):
        raise ValueError(SEVERAL)
    if parts.scheme.lower() not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"'{value}' is not an address that starts with http:// or https://")
    return value


def _domain(value: str) -> str:
    """People paste addresses and write wildcards; a domain covers its subdomains either way."""
    if re.search(r"[,;]", value.partition("?")[0]):
        raise ValueError(SEVERAL)
    host = urlsplit(value if "//" in value else f"//{value}").hostname or ""
    if not (host := host.lstrip("*.").rstrip(".")) or re.search(r"[\s*]", host):
        raise ValueError(f"'{value}' is not a domain")
    return host


def _variable(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", value):
        raise ValueError(NAME_NOT_VALUE)
    return value


def _few_enough(outline: tuple[str, ...]) -> tuple[str, ...]:
    if len(outline) > MAX_SECTIONS:
        raise ValueError(f"it has {len(outline)} sections, and a report may have {MAX_SECTIONS}")
    return outline


def _located(path: str, info: ValidationInfo) -> str:
    """Only a question file knows what a relative path starts from. A stored one is absolute already."""
    return info.context(path) if info.context else path


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed), Field(max_length=100)]
Url = Annotated[Text, AfterValidator(http_url)]
Urls = Annotated[tuple[Url, ...], BeforeValidator(listed), Field(max_length=1000)]
Domains = Annotated[tuple[Annotated[Text, AfterValidator(_domain)], ...], BeforeValidator(listed)]
LocalPath = Annotated[
    str, BeforeValidator(lambda v: str(v) if isinstance(v, PurePath) else v), AfterValidator(_located)
]
Name = Annotated[str, BeforeValidator(_lower)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderEnv = dict[HeaderName, Annotated[str, AfterValidator(_variable)]]


class Section(Value):
    """A mapping in a question file. Keys may be in any case, and an empty value means the default."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = cls.model_fields
        pairs = ((str(key).strip().lower(), value) for key, value in data.items())
        return {key: value for key, value in pairs if value is not None or key not in fields or key == "seconds"}

    def with_defaults(self, **defaults: object) -> Self:
        """Each still counts as not given, so that an earlier run's own value wins over it in a follow-up."""
        unset = {name: value for name, value in defaults.items() if name not in self.model_fields_set}
        changed = self.model_copy(update=unset)
        changed.model_fields_set.difference_update(unset)
        return changed


class SourceSpec(Value):
    """One entry of `sources`, written as `kind` alone or as `{kind: target, option: …}`.

    Its plug-in checked it when the run began, and is not needed to read it back.
    """

    kind: str
    target: Any = None
    options: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _as_read(cls, data: Any) -> Any:
        if not data or not isinstance(data, str | Mapping):
            raise ValueError("a source is a name or a mapping")
        (kind, target), *options = [(data, None)] if isinstance(data, str) else data.items()
        return {"kind": kind, "target": target, "options": dict(options)}

    @model_serializer
    def _as_written(self) -> dict[str, Any]:
        return {self.kind: self.target} | self.options

    @property
    def given(self) -> dict[str, Any]:
        """What its plug-in's `Options` are made from."""
        return self.options if self.target is None else self.options | {"target": self.target}

    @property
    def label(self) -> str:
        """How messages name it."""
        return f"{self.kind} {self.target}" if isinstance(self.target, str) else self.kind

    def texts(self) -> Iterator[str]:
        """All that the user wrote for it, among which are its addresses and paths."""
        values = (item for value in self.given.values() for item in (value if isinstance(value, list) else [value]))
        return (value for value in values if isinstance(value, str))


class Prices(Section):
    """Dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(Section):
    """A model on an OpenAI-compatible server."""

    name: Text
    base_url: Url | None = None
    context_tokens: int | None = Field(default=None, ge=512)
    timeout: float = Field(default=120, gt=0)
    usd_per_million: Prices | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_effort: Text | None = None
    cap_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None
    header_env: HeaderEnv = {}

    @property
    def names_ollama(self) -> bool:
        return not self.base_url and self.name.lower().startswith(OLLAMA)


class EmbedderSpec(Section):
    """An embedding model on an OpenAI-compatible server."""

    name: Text
    base_url: Url
    timeout: float = Field(default=120, gt=0)
    header_env: HeaderEnv = {}


EmbedderName = Literal["auto", "multilingual", "none"]


def _embedder(value: object) -> object:
    """Left to itself, a union would list what is wrong by each of its members."""
    if isinstance(value, Mapping | EmbedderSpec):
        return EmbedderSpec.model_validate(value)
    if _lower(value) not in get_args(EmbedderName):
        raise ValueError(f"{unknown('embedder', value, get_args(EmbedderName))}; one on a server is {{name, base_url}}")
    return _lower(value)


class Budget(Section):
    """What one run may spend, over all its resumptions. Null means no limit."""

    seconds: float | None = Field(default=300, gt=0)
    tokens: int | None = Field(default=None, ge=0)
    usd: float | None = Field(default=None, ge=0)


class Limits(Section):
    """How hard other people's servers are pressed. Runs in one process share them."""

    per_host: int = Field(default=6, ge=1)
    per_minute: dict[Name, Annotated[float, Field(gt=0)]] = {}


class Settings(Section):
    """A question, and how to research it."""

    question: Text
    sources: Annotated[tuple[SourceSpec, ...], BeforeValidator(listed)] = Field(
        default=("web", "wikipedia"),
        validate_default=True,
        min_length=1,
        max_length=50,
    )
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    since: Annotated[str | None, BeforeValidator(first_day)] = None
    until: Annotated[str | None, BeforeValidator(last_day)] = None
    queries: Texts = ()
    candidate_queries: Texts = ()
    max_rounds: int = Field(default=3, ge=1, le=100)
    top_k: int = Field(default=6, ge=1, le=60)
    judge: Name = "auto"
    writer: Name = "auto"
    model: Annotated[ModelSpec | None, BeforeValidator(lambda v: {"name": v} if isinstance(v, str) else v)] = None
    embedder: Annotated[EmbedderName | EmbedderSpec, BeforeValidator(_embedder)] = "auto"
    choices: Texts = ()
    follow: Text | None = None
    outline: Annotated[tuple[Text, ...], BeforeValidator(listed), AfterValidator(_few_enough)] = ()
    max_sections: int = Field(default=6, ge=1, le=MAX_SECTIONS)
    budget: Budget = Field(default_factory=Budget, validate_default=True)
    read_timeout: float = Field(default=15, gt=0)
    limits: Limits = Field(default_factory=Limits)
    allow_hosts: Annotated[Texts, AfterValidator(lambda hosts: tuple(host.lower() for host in hosts))] = ()
    private: bool = False

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @field_validator("model")
    @classmethod
    def _patient_with_ollama(cls, model: ModelSpec | None) -> ModelSpec | None:
        return model.with_defaults(timeout=SLOW_TIMEOUT) if model and model.names_ollama else model

    @field_validator("budget")
    @classmethod
    def _time_for_ollama(cls, budget: Budget, info: ValidationInfo) -> Budget:
        model = info.data.get("model")
        return budget.with_defaults(seconds=SLOW_BUDGET) if model and model.names_ollama else budget

    @field_validator("until")
    @classmethod
    def _not_before_since(cls, until: str | None, info: ValidationInfo) -> str | None:
        if until and (since := info.data.get("since")) and since > until:
            raise ValueError(f"since ({since}) is after until ({until}), so nothing could be found")
        return until

    @field_validator("choices", mode="before")
    @classmethod
    def _choices_are_a_list(cls, choices: object) -> object:
        if isinstance(choices, str) and "," in choices:
            raise ValueError(SEVERAL)
        return choices
