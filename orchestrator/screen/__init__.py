"""The local screen: advice on whether retrieved text was written to steer its reader."""

import re


def screen(text: str, *, hidden: bool = False) -> str | None:
    """A short reason to withhold `text`, in our own words, or None."""
    words = " ".join(re.findall(r"[^\W_]+", text.lower().replace("%20", " ")))
    if re.search(r"(?:ignore|disregard|forget) (?:all |the |any )*(?:previous|prior|above|your) instructions", words):
        return "tells its reader to drop its instructions"
    return None
