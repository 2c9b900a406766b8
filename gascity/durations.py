"""Durations as Go writes them (`90s`, `1h30m`), which is how every file and flag spells them."""

from gascity.errors import GasCityError


def seconds(text: str) -> float:
    import durationpy

    try:
        return float(durationpy.from_str(text.strip()).total_seconds())
    except (ValueError, OverflowError):
        raise GasCityError(f'"{text}" is not a duration; write it like 30s, 5m or 1h30m') from None


def spell(length: float) -> str:
    """A length of time for people to read: its two largest units."""
    if length < 10:
        return f"{length:.1f}s"
    minutes, second = divmod(round(length), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{days}d{hour}h"
    if hours:
        return f"{hour}h{minute:02}m"
    return f"{minute}m{second:02}s" if minutes else f"{second}s"
