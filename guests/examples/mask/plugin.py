import json
import re

from sideroom import Rewrite, Verdict, before_tool, context, edit_context, setting
from sideroom.tools import ToolUse


def marks() -> dict[str, str]:
    """The mark of each word, which its place in the list keeps steady."""
    words = enumerate(setting("words", list[str]), 1)
    return {word: f"[MASKED-{number}]" for number, word in words if word}


def replace_all(text: str, replacements: dict[str, str]) -> str:
    """In one pass, longest first, so that no replacement is made inside another."""
    if not replacements:
        return text
    wanted = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return re.sub(wanted, lambda found: replacements[found[0]], text)


def in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


@edit_context
def mask(fresh: list[context.Piece]) -> None:
    known = marks()
    # A call's arguments are JSON, in which a word may be escaped.
    known |= {in_json(word): mark for word, mark in known.items()}
    for piece in fresh:
        if (masked := replace_all(piece.text, known)) != piece.text:
            context.rewrite(piece.id, masked)


@before_tool("*")
def unmask(use: ToolUse) -> Verdict:
    """The model knows only the marks, and the files have the words."""
    given = json.dumps(use.arguments)
    meant = replace_all(given, {mark: in_json(word) for word, mark in marks().items()})
    return None if meant == given else Rewrite(json.loads(meant))
