"""What programmers and scientists write: code, settings, data, notebooks, man pages and TeX."""
