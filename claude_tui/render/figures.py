"""Numbers and times in few characters."""

from datetime import date

from claude_tui.clock import DAY, Clock

_AGES = ((365 * DAY, "y"), (DAY, "d"), (3600, "h"), (60, "m"))


def size(count: float) -> str:
    from humanize import naturalsize  # slow to load, and search prints no sizes

    return naturalsize(round(count)).replace("Bytes", "B").replace("Byte", "B")


def compact(count: float) -> str:
    for unit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= unit * 0.99995:
            return f"{count / unit:.1f}{suffix}"
    return f"{count:.0f}"


def percent(part: float, whole: float = 1) -> str:
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 0.5 else f"{share:.0f}%"


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def age(seconds: float) -> str:
    return next((f"{seconds // unit:.0f}{name}" for unit, name in _AGES if seconds >= unit), "now")


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s".replace(".0s", "s")
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d {hours % 24}h"
    return (f"{hours}h {minutes}m" if hours else f"{minutes}m {rest}s").replace(" 0s", "")


def day_name(day: date, clock: Clock) -> str:
    return f"{day.day} {day:%b}" + (f" {day.year}" if abs(day - clock.today()).days > 180 else "")


def weekday(day: date, clock: Clock) -> str:
    return f"{day:%a} {day_name(day, clock)}"


def exact_time(moment: float, clock: Clock) -> str:
    local = clock.local(moment)
    return f"{day_name(local.date(), clock)} {local:%H:%M}" if moment else ""


def when(moment: float, clock: Clock) -> str:
    """At most 12 characters: the time of day gives way to the year when that is in doubt."""
    return " ".join(exact_time(moment, clock).split()[:3])


def until(moment: float | None, clock: Clock) -> str:
    if moment is None:
        return "never"
    return "due now" if moment <= clock.now() else f"in {age(max(60, moment - clock.now()))}"
