"""Spreadsheets. Each format is read into the `Sheet` of `layout`, which finds the tables in it."""
