"""Exceptions that reach the caller with a status. The host's refusals are raised as these too."""

import functools
from collections.abc import Callable

from componentize_py_types import Err
from wit_world.imports import types


class Failure(Exception):
    """Its message gives the cause and the fix. Subclass it for another status and code."""

    status = 500
    code = "failed"


class Invalid(Failure):
    """An argument is malformed."""

    status, code = 400, "invalid"


class Denied(Failure):
    """The plugin lacks a permission, or the session's posture forbids it."""

    status, code = 403, "denied"


class NotFound(Failure):
    """The session, entry or file does not exist."""

    status, code = 404, "not-found"


class Conflict(Failure):
    """The request is sound, but not in the state that its target is in."""

    status, code = 409, "conflict"


class TooLarge(Failure):
    """A size is past its limit."""

    status, code = 413, "too-large"


class TooMany(Failure):
    """A count or a depth is past its limit."""

    status, code = 429, "too-many"


class TimedOut(Failure):
    """A program did not end in time."""

    status, code = 504, "timed-out"


_REFUSALS: dict[type, type[Failure]] = {
    types.Error_Invalid: Invalid,
    types.Error_Denied: Denied,
    types.Error_NotFound: NotFound,
    types.Error_Conflict: Conflict,
    types.Error_TooLarge: TooLarge,
    types.Error_TooMany: TooMany,
    types.Error_TimedOut: TimedOut,
}


def refusable[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Raises the `Err` of a generated binding as a `Failure`."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Err as refusal:
            raise _REFUSALS.get(type(refusal.value), Failure)(refusal.value.value) from None

    return wrapper
