"""Remembers what a top level spends most on, since each instance runs it: patterns and dataclasses.

This leans on CPython's internals, whose version comes with the pinned componentize-py.
"""

import dataclasses
import re
import sys
from typing import Any

from .memo import remembered

_compiler, _sre = sys.modules["re._compiler"], sys.modules["_sre"]
_compile_pattern = _compiler.compile


def install() -> None:
    vars(_compiler)["compile"] = _pattern
    vars(dataclasses)["exec"] = _run_methods


def _pattern(text: Any, flags: int = 0) -> Any:
    if type(text) not in (str, bytes) or flags & re.DEBUG.value:
        return _compile_pattern(text, flags)
    return _sre.compile(text, *remembered((text, int(flags)), lambda: _program(text, int(flags))))


def _program(text: str | bytes, flags: int) -> tuple[object, ...]:
    """The other arguments of `_sre.compile`."""
    parsed = _compiler._parser.parse(text, flags)
    operations = [int(operation) for operation in _compiler._code(parsed, flags)]
    state = parsed.state
    names = {number: name for name, number in state.groupdict.items()}
    by_number = tuple(names.get(number) for number in range(state.groups))
    return int(flags | state.flags), operations, state.groups - 1, state.groupdict, by_number


def _run_methods(source: str, module: dict[str, Any], names: dict[str, Any]) -> None:
    code = remembered(source, lambda: compile(source, "<string>", "exec", dont_inherit=True))
    exec(code, module, names)
