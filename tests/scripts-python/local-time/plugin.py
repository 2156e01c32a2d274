"""Its scenario expects a host that runs with TZ=EST5EDT,M3.2.0,M11.1.0, as in New York."""

import time
from datetime import UTC, datetime

from sideroom import remote


@remote("clock/at")
def at(moment: int) -> dict[str, object]:
    fields = time.localtime(moment)
    return {
        "strftime": time.strftime("%F %T %z %%z", fields),
        "ctime": time.ctime(moment),
        "summer": fields.tm_isdst,
        "astimezone": datetime.fromtimestamp(moment, UTC).astimezone().isoformat(),
        "back": [int(time.mktime(fields)), int(datetime.fromtimestamp(moment).timestamp())],
    }


@remote("clock/now")
def now() -> dict[str, object]:
    behind = datetime.now(UTC).replace(tzinfo=None) - datetime.now()
    hours = round(behind.total_seconds() / 3600)
    return {
        "is_local": hours == (4 if time.localtime().tm_isdst else 5),
        "zone": [time.timezone, time.altzone, time.daylight],
        "parsed": int(time.mktime(time.strptime("2025-07-04 08:00", "%Y-%m-%d %H:%M"))),
    }
