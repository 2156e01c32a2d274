"""Gives `time` and `datetime` the user's time zone. WASI's C library knows only UTC."""

import math
import re
import sys
import time
from collections.abc import Callable
from typing import Any

from .disk import replace

_DAY = 86_400
_strftime, _asctime = time.strftime, time.asctime

offset_at: Callable[[int], int] = lambda _: 0  # noqa: E731
"""Seconds ahead of UTC at a moment. An instance sets it, since the build has no host to ask."""


def install() -> None:
    for function in (localtime, mktime, strftime, asctime, ctime):
        replace(function, function.__name__, time)
    for name in ("timezone", "altzone", "daylight", "tzname"):
        delattr(time, name)
    replace(_zone_attribute, "__getattr__", time)
    # These call the C library. Without them, Python takes their twins that call `time`.
    for name in ("_datetime", "_zoneinfo"):
        sys.modules[name] = None  # type: ignore[assignment]
    assert "datetime" not in sys.modules, "the SDK must not import datetime before this"


def localtime(seconds: float | None = None, /) -> time.struct_time:
    moment = math.floor(time.time() if seconds is None else seconds)
    # Raises for a moment that is out of range, which must not reach the host.
    year = time.gmtime(moment).tm_year
    offset = offset_at(moment)
    is_summer = offset > min(_seasonal_offsets(year))
    return time.struct_time(
        (*time.gmtime(moment + offset)[:8], is_summer * 1, _name(offset), offset)
    )


def mktime(fields: Any, /) -> float:
    return float(_as_utc(fields) - _offset_of(fields))


def strftime(format: str, fields: Any = None, /) -> str:
    fields = localtime() if fields is None else fields

    def spell(found: re.Match[str]) -> str:
        if found[1] == "%":
            return found[0]
        offset = getattr(fields, "tm_gmtoff", None)
        offset = _offset_of(fields) if offset is None else offset
        if found[1] == "s":
            return str(_as_utc(fields) - offset)
        if found[1] == "z":
            return _hours_and_minutes(offset, "")
        return (getattr(fields, "tm_zone", None) or _name(offset)).replace("%", "%%")

    return _strftime(re.sub(r"%([%szZ])", spell, format), fields)


def asctime(fields: Any = None, /) -> str:
    return _asctime(localtime() if fields is None else fields)


def ctime(seconds: float | None = None, /) -> str:
    return _asctime(localtime(seconds))


def _as_utc(fields: Any) -> int:
    """Like C, this carries a field that is past its range, such as month 13."""
    year, month, day, hour, minute, second = fields[:6]
    year, month = divmod(year * 12 + month - 1, 12)
    # Years are counted from March, so that a leap day comes last.
    year, month = (year, month - 2) if month >= 2 else (year - 1, month + 10)
    days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day
    return int((days - 719_469) * _DAY + hour * 3600 + minute * 60 + second)


def _offset_of(fields: Any) -> int:
    """The offset of a time on the wall. Where clocks go back, `tm_isdst` 0 picks the later."""
    wall = _as_utc(fields)
    time.gmtime(wall)  # Raises if it is out of range.
    before, after = offset_at(wall - _DAY), offset_at(wall + _DAY)
    fitting = [offset for offset in (before, after) if offset_at(wall - offset) == offset]
    return (min if fields[8] == 0 else max)(fitting, default=before)


def _seasonal_offsets(year: int) -> list[int]:
    return [offset_at(_as_utc((year, month, 1, 0, 0, 0))) for month in (1, 7)]


def _zone_attribute(name: str) -> object:
    if name not in ("timezone", "altzone", "daylight", "tzname"):
        raise AttributeError(f"module 'time' has no attribute {name!r}")
    winter, summer = sorted(_seasonal_offsets(time.gmtime().tm_year))
    return {
        "timezone": -winter,
        "altzone": -summer,
        "daylight": int(winter != summer),
        "tzname": (_name(winter), _name(summer)),
    }[name]


def _name(offset: int) -> str:
    """The host gives no abbreviations, so a zone is named as `datetime.timezone` names it."""
    return f"UTC{_hours_and_minutes(offset, ':')}" if offset else "UTC"


def _hours_and_minutes(offset: int, separator: str) -> str:
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}{separator}{minutes:02}"
