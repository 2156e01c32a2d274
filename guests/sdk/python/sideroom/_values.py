"""Checks what a plugin hands to the host.

A value of another type would trap in the bindings, which cannot say where it came from.
"""

from ._codec import well_formed


def text(value: object) -> str:
    if not isinstance(value, str):
        raise mismatch(value, "text")
    return well_formed(value)


def integer(value: object, least: int, greatest: int) -> int:
    if not (isinstance(value, int) and least <= value <= greatest):
        raise mismatch(value, f"a whole number from {least} to {greatest}")
    return value


def mismatch(value: object, needed: str) -> TypeError:
    return TypeError(f"the plugin's function gave {value!r} where {needed} is needed")
