"""Sources that find web pages, one file each, over `page_source.py`."""
