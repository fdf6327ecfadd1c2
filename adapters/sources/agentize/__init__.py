"""Sites that publish a search for agents at `/agents`.

`manifest` holds the rules of detection and `discovery` asks for a manifest once. `site` makes the other requests,
with the field names of `wire`, and `source` offers them to the loop.
"""

from adapters.sources.agentize.discovery import Detection
from adapters.sources.agentize.source import AgentizeSource

__all__ = ["AgentizeSource", "Detection"]
