"""Compare what this release gives with what an earlier one gave."""


def holds(now, then):
    """All that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then
