"""What a question file may say. The first event of a run freezes one `Settings`.

Stored runs are read back through these same rules, so none may grow stricter. A new check goes in `question_file.py`.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_serializer,
    model_validator,
)

from orchestrator.model.values import Value

MAX_QUESTION = 10_000
SourceKind = Literal["docs", "agentize", "searxng", "urls", "mediawiki", "wikipedia", "web", "brave", "tavily"]
SOURCE_KINDS: tuple[str, ...] = get_args(SourceKind)
SOURCE_OPTIONS = {
    "agentize": ("header_env", "filters", "allow_origins"),
    "urls": ("header_env",),
    "mediawiki": ("header_env",),
}
NEEDS_TARGET = {"docs": "a path", "agentize": "an origin", "searxng": "a URL", "urls": "URLs", "mediawiki": "a URL"}
NAME_NOT_VALUE = "give the name of an environment variable here, never its value"
_SEVERAL = "these are several values in one; write a list, as in [a, b]"


def unknown(what: str, name: object, known: tuple[str, ...]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    near = get_close_matches(str(name).lower(), known, n=1)
    hint = f"did you mean '{near[0]}'?" if near else f"known: {', '.join(known)}"
    return f"unknown {what} '{name}' ({hint})"


def _listed(value: object) -> object:
    return () if value is None else (value,) if isinstance(value, str | int | float | Mapping) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _http_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.username or parts.password:
        raise ValueError("an address may not hold a user name or password; name a variable in header_env instead")
    if re.search(r"\shttps?://", value):
        raise ValueError(_SEVERAL)
    if parts.scheme.lower() not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"'{value}' is not an address that starts with http:// or https://")
    return value


def _domain(value: str) -> str:
    """People paste addresses and write wildcards; a domain covers its subdomains either way."""
    if re.search(r"[,;]", value.partition("?")[0]):
        raise ValueError(_SEVERAL)
    host = urlsplit(value if "//" in value else f"//{value}").hostname or ""
    if not (host := host.lstrip("*.").rstrip(".")) or re.search(r"[\s*]", host):
        raise ValueError(f"'{value}' is not a domain")
    return host


def _variable(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", value):
        raise ValueError(NAME_NOT_VALUE)
    return value


def _not_a_source(name: str) -> str:
    if name.lower().startswith(("http://", "https://")):
        return "an address needs its kind, as in 'urls: https://…' or 'agentize: https://…'"
    if re.match(rf"({'|'.join(SOURCE_KINDS)}):", name.lower()):
        return "a source is a mapping such as 'docs: ./manuals', with a space after the colon"
    if re.search(r"[/\\.]", name):
        return f"a path needs its kind, as in 'docs: {name}'"
    return _SEVERAL if "," in name else unknown("source", name, SOURCE_KINDS)


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed), Field(max_length=100)]
Url = Annotated[Text, AfterValidator(_http_url)]
Urls = Annotated[tuple[Url, ...], BeforeValidator(_listed), Field(max_length=1000)]
Domains = Annotated[tuple[Annotated[Text, AfterValidator(_domain)], ...], BeforeValidator(_listed)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderEnv = dict[HeaderName, Annotated[str, AfterValidator(_variable)]]


class Section(Value):
    """A mapping in a question file. Keys may be in any case, and an empty value means the default."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = cls.model_fields
        pairs = ((str(key).strip().lower(), value) for key, value in data.items())
        return {key: value for key, value in pairs if value is not None or key not in fields or key == "seconds"}


class Filters(Section):
    """Values are alternatives within one field; all fields must hold."""

    collection: Texts = ()
    type: Texts = ()
    tag: Texts = ()
    language: Texts = ()


class SourceSpec(Section):
    """One entry of `sources`, written as `kind` alone or as `{kind: target, option: …}`."""

    kind: SourceKind
    target: str = ""
    """A path for `docs`, a language or API address for `wikipedia`, else the service's address."""
    urls: Urls = ()
    header_env: HeaderEnv = {}
    filters: Filters = Field(default_factory=Filters)
    allow_origins: Urls = ()

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if isinstance(data, str):
            data = {data: None}
        if not isinstance(data, Mapping) or not data:
            raise ValueError("a source is a name such as 'web', or a mapping such as 'docs: ./manuals'")
        given = {str(key).strip().lower(): value for key, value in data.items()}
        kinds = [key for key in given if key in SOURCE_KINDS]
        if not kinds:
            raise ValueError(_not_a_source(str(next(iter(data)))))
        kind, *others = kinds
        if others:
            raise ValueError(f"'{kind}' and '{others[0]}' are two sources; start each with '- '")
        target = given.pop(kind)
        for key in given:
            if key not in SOURCE_OPTIONS.get(kind, ()):
                raise ValueError(unknown(f"key of {kind}", key, (kind, *SOURCE_OPTIONS.get(kind, ()))))
        if kind in NEEDS_TARGET and not target:
            raise ValueError(f"the source '{kind}' needs {NEEDS_TARGET[kind]}, as in '{kind}: …'")
        if kind != "urls" and isinstance(target, list | tuple | Mapping):
            raise ValueError(f"'{kind}' takes one value; for more, start a line with '- {kind}:' for each")
        options = {key: value for key, value in given.items() if value is not None}
        return {"kind": kind, **options, **({"urls": target} if kind == "urls" else {"target": str(target or "")})}

    @model_validator(mode="after")
    def _target_fits(self) -> Self:
        language = self.kind == "wikipedia" and re.fullmatch(r"[a-z-]{2,12}", self.target)
        if self.target and self.kind == "web":
            raise ValueError("the source 'web' takes no address; write it as '- web'")
        if self.target and self.kind in ("brave", "tavily") and "://" not in self.target:
            raise ValueError(
                f"write '- {self.kind}' alone; its key comes from the variable {self.kind.upper()}_API_KEY"
            )
        if self.target and self.kind != "docs" and not language:
            _http_url(self.target)
        return self

    @model_serializer
    def _as_written(self) -> dict[str, Any]:
        options = {
            "header_env": self.header_env,
            "filters": self.filters.model_dump(mode="json", exclude_defaults=True),
            "allow_origins": list(self.allow_origins),
        }
        return {self.kind: list(self.urls) or self.target or None} | {k: v for k, v in options.items() if v}

    @property
    def label(self) -> str:
        """How messages name it."""
        return f"{self.kind} {self.target}".strip()

    @property
    def confidential(self) -> bool:
        """What it gives is not for the public: it is a folder, or is read with credentials."""
        return self.kind == "docs" or bool(self.header_env)

    @property
    def sends_queries(self) -> bool:
        """Searching it hands the query to a service."""
        return self.kind not in ("docs", "urls")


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


class Budget(Section):
    """What one run may spend, over all its resumptions. Null means no limit."""

    seconds: float | None = Field(default=300, gt=0)
    tokens: int | None = Field(default=None, ge=0)
    usd: float | None = Field(default=None, ge=0)


class Limits(Section):
    """How hard other people's servers are pressed. Runs in one process share them."""

    per_host: int = Field(default=6, ge=1)
    per_minute: dict[Annotated[str, BeforeValidator(_lower)], Annotated[float, Field(gt=0)]] = {}

    @field_validator("per_minute")
    @classmethod
    def _known_services(cls, rates: dict[str, float]) -> dict[str, float]:
        services = ("jev", "model", *(kind for kind in SOURCE_KINDS if kind not in ("docs", "urls")))
        for name in rates:
            if name not in services:
                raise ValueError(unknown("service", name, services))
        return rates


class Settings(Section):
    """A question, and how to research it."""

    question: Text
    sources: Annotated[tuple[SourceSpec, ...], BeforeValidator(_listed)] = Field(
        default=("web", "wikipedia"),
        validate_default=True,
        min_length=1,
        max_length=50,
    )
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    queries: Texts = ()
    candidate_queries: Texts = ()
    max_rounds: int = Field(default=3, ge=1, le=100)
    top_k: int = Field(default=6, ge=1, le=60)
    judge: Annotated[Literal["auto", "jev", "local", "lexical"], BeforeValidator(_lower)] = "auto"
    model: Annotated[ModelSpec | None, BeforeValidator(lambda v: {"name": v} if isinstance(v, str) else v)] = None
    choices: Texts = ()
    budget: Budget = Field(default_factory=Budget)
    read_timeout: float = Field(default=15, gt=0)
    limits: Limits = Field(default_factory=Limits)
    allow_hosts: Annotated[Texts, AfterValidator(lambda hosts: tuple(host.lower() for host in hosts))] = ()
    private: bool = False

    @field_validator("choices", mode="before")
    @classmethod
    def _choices_are_a_list(cls, choices: object) -> object:
        if isinstance(choices, str) and "," in choices:
            raise ValueError(_SEVERAL)
        return choices

    @model_validator(mode="after")
    def _choices_need_a_model(self) -> Self:
        if self.choices and not self.model:
            raise ValueError("'choices' needs a 'model' to give the verdict")
        return self
