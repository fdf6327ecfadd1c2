"""Runs as web pages: one file to send to someone, and a site on loopback to ask and review in. See `site`."""
