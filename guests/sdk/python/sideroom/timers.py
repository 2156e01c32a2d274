"""Has the plugin called later, by an `events.Timer`. Needs the permission `timers`."""

from wit_world.imports import timers as host

from .failure import Invalid, refusable


@refusable
def start(name: str, *, seconds: float) -> None:
    """Fires once, for the calling session. It replaces that session's timer of this name."""
    host.start(name, milliseconds(seconds))


@refusable
def cancel(name: str) -> None:
    host.cancel(name)


def milliseconds(seconds: float) -> int:
    if not 0 <= seconds * 1000 < 2**32:
        raise Invalid(f"{seconds} seconds is not between 0 and 49 days")
    return int(seconds * 1000)
