"""The `research` command. One file a command or group."""
