import importlib
from pathlib import Path

import words
from loose import latin, windows
from sideroom import remote


@remote("own/texts")
def texts() -> list[str]:
    greeting = (Path(__file__).parent / "greeting.txt").read_text().strip()
    return [greeting, latin.WORD, windows.WORD, *words.colours(), *words.languages()]


@remote("own/translate")
def translate(language: str) -> str:
    return str(importlib.import_module(f"words.{language}").TEA)


@remote("own/fail")
def fail() -> None:
    windows.fail()
