"""Tells of an exception by the author's own files and lines."""

import traceback
from collections.abc import Callable

from ._codec import well_formed

PLUGIN = "/plugin"
"""The folder that the script's files seem to be in."""

PACKAGES = ".build/packages"
"""Where in it the host has had pip install requirements.txt."""

explain_import: Callable[[ImportError], str | None] = lambda _: None  # noqa: E731
"""Set by the engine, which knows what is installed."""


def describe(error: BaseException) -> str:
    """One line, such as `KeyError: 'note' (plugin.py:12 in add)`."""
    place = "".join(f" ({place})" for place in _places(error)[:1])
    return well_formed(f"{type(error).__name__}: {_message(error)}{place}")


def explain(error: BaseException) -> str:
    """That line, and the calls that led there."""
    # A recursion would give one place a thousand times.
    return "\n  from ".join([describe(error), *dict.fromkeys(_places(error)[1:])])


def _message(error: BaseException) -> str:
    if isinstance(error, ImportError):
        # The path of a module of the engine would mean nothing to the author.
        return explain_import(error) or str(error).removesuffix(f" ({error.path})")
    return str(error.msg if isinstance(error, SyntaxError) and _syntax_place(error) else error)


def _places(error: BaseException) -> list[str]:
    """The plugin's own frames, innermost first."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    return _syntax_place(error) + [
        f"{path}:{line} in {frame.f_code.co_name}"
        for frame, line in frames
        if (path := _in_plugin(frame.f_code.co_filename)) and not path.startswith(PACKAGES)
    ]


def _syntax_place(error: BaseException) -> list[str]:
    """A file that does not compile has no frame."""
    if isinstance(error, SyntaxError) and (path := _in_plugin(str(error.filename))):
        return [f"{path}:{max(error.lineno or 1, 1)}"]
    return []


def _in_plugin(path: str) -> str | None:
    return path.removeprefix(f"{PLUGIN}/") if path.startswith(f"{PLUGIN}/") else None
