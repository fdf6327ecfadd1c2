"""What a question file may say of an Agentized site."""

from pydantic import Field

from orchestrator.model.settings import HeaderEnv, Section, Texts, Url, Urls
from orchestrator.ports.source import SourceOptions


class Filters(Section):
    """Values are alternatives within one field; all fields must hold."""

    collection: Texts = ()
    type: Texts = ()
    tag: Texts = ()
    language: Texts = ()


class SiteOptions(SourceOptions):
    target: Url = Field(description="an origin")
    header_env: HeaderEnv = {}
    filters: Filters = Field(default_factory=Filters)
    allow_origins: Urls = ()
