"""Question files and configs. Start at `question_file.py`."""
