"""All that a plug-in needs: a source, a judge, a writer or a file format. docs/plugins.md is the manual.

The names in `__all__` are public, and keep working in later releases.
"""

from adapters.http.client import Service
from adapters.http.credentials import headers_from_env, required_secret
from adapters.services import Services
from adapters.sources.web.page_source import PageSource
from orchestrator.errors import BadInput, BadReply, KeyRejected, ServiceError, Unreadable
from orchestrator.model.document import Document, Passage
from orchestrator.model.family import Topic
from orchestrator.model.settings import HeaderEnv, LocalPath, Settings, Url
from orchestrator.model.values import (
    Draft,
    DraftClaim,
    Evidence,
    Listed,
    Query,
    Quote,
    Ranking,
    Result,
    Score,
    Scored,
    Span,
    Traits,
    Usage,
    Verdict,
)
from orchestrator.ports.call import Call
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.ports.source import Found, Page, Reading, SourceOptions, SourcePlugin
from orchestrator.ports.writer import Assignment, WriterPlugin
from orchestrator.text.passages import Block

# fmt: off
__all__ = [  # noqa: RUF022 (by role)
    "Call", "Service", "Services", "Settings", "Usage", "headers_from_env", "required_secret",
    "BadInput", "BadReply", "KeyRejected", "ServiceError", "Unreadable",
    "SourcePlugin", "PageSource", "SourceOptions", "HeaderEnv", "LocalPath", "Url", "Traits",
    "Query", "Found", "Result", "Reading", "Page", "Document", "Passage",
    "JudgePlugin", "Brief", "Evidence", "Listed", "Ranking", "Score", "Scored", "Span", "Verdict",
    "WriterPlugin", "Assignment", "Topic", "Draft", "DraftClaim", "Quote",
    "RawFile", "Parsed", "Block",
]
# fmt: on
