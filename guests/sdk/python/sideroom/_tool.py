"""A typed function as a tool."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from ._codec import from_json, parameters_of, to_json

_ARGS_SECTION = re.compile(r"^Args:\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
_ARGUMENT = re.compile(r"^(\w+)(?: \(.*?\))?:(.*\n(?:[ \t]+.*\n)*)", re.MULTILINE)


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.parameters = parameters_of(function)
        docstring = f"{inspect.getdoc(function) or ''}\n"
        self.description = _ARGS_SECTION.sub("", docstring).strip()
        if not self.description:
            raise ValueError(f"give {function.__name__} a docstring: the model goes by it")
        properties = self.parameters.schema["properties"]
        section = textwrap.dedent("".join(_ARGS_SECTION.findall(docstring)))
        for name, text in _ARGUMENT.findall(section):
            if name not in properties:
                raise ValueError(f"{function.__name__} has no `{name}`; mend its docstring")
            properties[name]["description"] = " ".join(text.split())

    def __call__(self, arguments: str) -> str:
        result = self.function(**self.parameters.read(from_json(arguments), ""))
        return result if isinstance(result, str) else to_json(result)
