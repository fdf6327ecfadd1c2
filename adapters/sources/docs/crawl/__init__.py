"""A site as a folder: its pages under one prefix, crawled into an index. Start at `mirror.py`."""
