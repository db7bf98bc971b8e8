"""Times as subtitles and Toolbox write them."""

import re

_CLOCK = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d+)?)")


def clock_seconds(text: str) -> float | None:
    """`1:02:03.5`, `02:03,500` or `123.5` in seconds, or None if the text is not a time."""
    if not (match := _CLOCK.fullmatch(text.strip())):
        return None
    hours, minutes, seconds = match.groups("0")
    return round(int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 6)
