"""What a question file may say of a `docs` source."""

from pathlib import PurePath
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from adapters.sources.docs.patterns import checked
from orchestrator.model.settings import HeaderEnv, Texts, http_url
from orchestrator.ports.source import SourceOptions

MAX_PAGES = 2000


def is_site(target: str) -> bool:
    return target.lstrip().lower().startswith(("http://", "https://"))


def _target(target: str, info: ValidationInfo) -> str:
    """Only a question file knows what a relative path starts from. A stored one is absolute already."""
    return http_url(target.strip()) if is_site(target) else info.context(target) if info.context else target


class DocsOptions(SourceOptions):
    target: Annotated[
        str, BeforeValidator(lambda v: str(v) if isinstance(v, PurePath) else v), AfterValidator(_target)
    ] = Field(description="a path or a URL")
    include: Annotated[Texts, AfterValidator(checked)] = ()
    exclude: Annotated[Texts, AfterValidator(checked)] = ()
    trusted: bool = Field(default=False, description="your own text: what the screen flags is reported and kept")
    max_pages: int = Field(default=MAX_PAGES, ge=1, le=100_000)
    header_env: HeaderEnv = {}

    @property
    def arguments(self) -> list[str]:
        """What `research index` takes to do the same."""
        headers = [f"{name}={variable}" for name, variable in self.header_env.items()]
        pages = [] if self.max_pages == MAX_PAGES else [str(self.max_pages)]
        flags = {"--include": self.include, "--exclude": self.exclude, "--max-pages": pages, "--header-env": headers}
        return [self.target, *(word for flag, values in flags.items() for value in values for word in (flag, value))]

    @model_validator(mode="after")
    def _only_a_site_is_crawled(self) -> Self:
        if not is_site(self.target) and (self.header_env or self.max_pages != MAX_PAGES):
            raise ValueError("max_pages and header_env are for a site, as in 'docs: https://…'")
        return self
