"""Where a call enters the plugin, and what becomes of an exception that leaves it."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Concatenate, NoReturn, cast

from componentize_py_types import Err
from wit_world.imports import calls as host
from wit_world.imports import types

from ._codec import well_formed
from ._places import describe, explain
from .calls import lend
from .failure import Failure
from .log import log

type Method[**P, R] = Callable[Concatenate[object, host.Call, P], R]


def export[**P, R](
    on_error: Callable[[BaseException], object],
) -> Callable[[Callable[P, R]], Method[P, R]]:
    """Makes a function into a method of an exported interface."""

    def decorate(function: Callable[P, R]) -> Method[P, R]:
        @functools.wraps(function)
        def method(_: object, call: host.Call, /, *args: P.args, **kwargs: P.kwargs) -> R:
            lend(call)
            try:
                return function(*args, **kwargs)
            except BaseException as error:
                return cast(R, on_error(error))
            finally:
                lend(None)
                sys.stdout.flush()
                sys.stderr.flush()

        return method

    return decorate


def fail(error: BaseException) -> NoReturn:
    """For an export that returns a `failure`."""
    if isinstance(error, Failure):
        raise Err(types.Failure(error.status, error.code, well_formed(str(error))))
    report(error)
    raise Err(types.Failure(500, "exception", describe(error)))


def report(error: BaseException) -> None:
    log(explain(error), "error")


def trap(error: BaseException) -> NoReturn:
    """For a hook: the host then denies the call or skips the hook, and shows what was printed."""
    print(describe(error), file=sys.stderr, flush=True)
    os.abort()
