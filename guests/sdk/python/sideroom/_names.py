"""The SDK spells a case as the WIT does, such as `read-only`; the generated bindings do not."""

import re
from enum import Enum
from typing import Any

from .failure import Invalid


def member[E: Enum](kind: type[E], name: str) -> E:
    for case in kind:
        if name_of(case) == name:
            return case
    raise Invalid(f"{name!r} is not one of {', '.join(name_of(case) for case in kind)}")


def name_of(case: object) -> Any:
    """The name of an enum's member or a variant's case, for a field that lists them as literals."""
    if isinstance(case, Enum):
        return case.name.lower().replace("_", "-")
    return re.sub(r"\B(?=[A-Z])", "-", type(case).__name__.partition("_")[2]).lower()
