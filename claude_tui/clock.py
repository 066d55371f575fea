"""The time and the time zone, as a value that is passed in."""

import re
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from claude_tui.errors import Refusal

DAY = 86_400
# Every time zone's days begin on a quarter hour, so totals by quarter add up to local days.
QUARTER_HOUR = 900
# Windows cannot convert moments outside this range.
_EARLIEST, _LATEST = 2 * DAY, 32_000_000_000
_UNIT_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


class Clock(NamedTuple):
    now: Callable[[], float] = time.time
    zone: tzinfo | None = None  # None is the system's

    def local(self, moment: float) -> datetime:
        bounded = min(max(moment, _EARLIEST), _LATEST)
        return datetime.fromtimestamp(bounded, self.zone).astimezone(self.zone)

    def iso(self, moment: float | None) -> str | None:
        return self.local(moment).isoformat(timespec="seconds") if moment else None

    def day(self, moment: float) -> date:
        return self.local(moment).date()

    def today(self) -> date:
        return self.day(self.now())

    def midnight(self, day: date) -> float:
        return datetime(day.year, day.month, day.day, tzinfo=self.zone).timestamp()

    def days_ago(self, days: int) -> float:
        """The start of that local day."""
        return self.midnight(self.today() - timedelta(days))

    def parse(self, text: str) -> float:
        """The moment that `7d`, `12h`, `today`, `yesterday` or an ISO date names."""
        if text in ("today", "yesterday"):
            return self.days_ago(int(text == "yesterday"))
        if span := re.fullmatch(r"([0-9]{1,6})([mhdw])", text):
            return self.now() - int(span[1]) * _UNIT_SECONDS[span[2]]
        try:
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()
        except (ValueError, OverflowError, OSError):
            raise Refusal(f"'{text}' is not a time. Try 7d, 12h, today or 2026-12-24.") from None
