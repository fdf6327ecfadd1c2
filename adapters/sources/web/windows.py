"""For engines that take no dates, only "the last week" and the like."""

from datetime import date

from orchestrator.ports.call import Call

_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


def window(call: Call) -> str:
    """The smallest that reaches back to `since`, if any does. The loop checks the dates themselves."""
    if not (since := call.settings.since):
        return ""
    age = (date.fromisoformat(call.today) - date.fromisoformat(since)).days
    return next((name for name, days in _DAYS.items() if age < days), "")
