"""Small pieces of English that messages share."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def taken_for_injection(judge: str, score: float | None) -> str:
    return f"{'Jev' if judge == 'jev' else f'The {judge} judge'} took it for an injection ({score:.2f})"


def under_heading(heading: str, text: str) -> str:
    return f"{heading} {text}" if heading.endswith("?") else f"{heading}: {text}"
