"""What a module imports and mentions. Its bytecode says so sooner than a second parse would."""

from collections.abc import Iterator
from opcode import opmap
from types import CodeType
from typing import Any, NamedTuple

_IMPORT_NAME, _EXTENDED_ARG = opmap["IMPORT_NAME"], opmap["EXTENDED_ARG"]
_LOAD_SMALL_INT = opmap["LOAD_SMALL_INT"]


class Import(NamedTuple):
    module: str
    level: int
    """How many dots come before the module."""
    names: tuple[str, ...]
    """Those after `from module import`."""
    scope: CodeType
    offset: int

    @property
    def line(self) -> int | None:
        return next(line for _, end, line in self.scope.co_lines() if self.offset < end)


def scopes(code: CodeType) -> list[CodeType]:
    """A module's code, and that of every function and class in it."""
    found = [code]
    for scope in found:
        found += [constant for constant in scope.co_consts if type(constant) is CodeType]
    return found


def imports(scope: CodeType) -> Iterator[Import]:
    """Each is three instructions: two load the level and the names, and one imports."""
    operations = scope.co_code[::2]
    index = -1
    while (index := operations.find(_IMPORT_NAME, index + 1)) >= 0:
        module, before = _argument(scope, index)
        names, before = _constant(scope, before)
        level, _ = _constant(scope, before)
        yield Import(scope.co_names[module], level, names or (), scope, 2 * index)


def _constant(scope: CodeType, index: int) -> tuple[Any, int]:
    argument, before = _argument(scope, index)
    is_inline = scope.co_code[2 * index] == _LOAD_SMALL_INT
    return argument if is_inline else scope.co_consts[argument], before


def _argument(scope: CodeType, index: int) -> tuple[int, int]:
    """An instruction's argument, and the index of the instruction before it."""
    code, first = scope.co_code, index
    while first > 0 and code[2 * first - 2] == _EXTENDED_ARG:
        first -= 1
    return int.from_bytes(code[2 * first + 1 : 2 * index + 2 : 2]), first - 1
