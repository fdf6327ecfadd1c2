"""Indexes of papers, one file each, over `paper_source.py`."""
