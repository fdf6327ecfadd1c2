"""The tools of the Jev and Agentize skills, which work outside a run."""
