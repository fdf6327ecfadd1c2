"""Where results come from. One file a source."""
