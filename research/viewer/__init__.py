"""Runs as web pages: one file to send to someone, and a read-only site on loopback."""
