"""The MCP server. What it may reach is fixed by its config; a caller brings words and nothing else."""
