"""What each address does. `research.viewer.site` has their table."""
