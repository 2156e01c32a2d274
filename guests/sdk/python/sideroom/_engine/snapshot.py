"""Readies the memory that instances start from. Each page that one writes to costs it a copy."""

import gc
import random
from collections import deque
from dataclasses import dataclass
from typing import Literal

from .._codec import to_json
from .._tool import Tool

_plugs: deque[object] = deque()


def prepare() -> None:
    _warm_up()
    gc.collect()
    # Else a collection would write to every object.
    gc.freeze()
    _plug_holes()


def _warm_up() -> None:
    """Does what most scripts do, so that the lazy imports and caches behind it are there."""

    @dataclass
    class Item:
        name: str
        count: int = 1

    def order(
        items: list[Item], speed: Literal["slow", "fast"] = "slow", note: str | None = None
    ) -> None:
        """Place an order.

        Args:
            items: What to order.
        """

    to_json(Tool(order).parameters.schema)
    random.seed()
    compile("f'{1}'", "<warm-up>", "exec")


def _plug_holes() -> None:
    """Fills the heap's gaps, so that an instance's objects lie together on fresh pages."""
    # In CPython an id is an address, and no gap is this large.
    top = id(bytes(4 << 20))
    for size in (32_768, 4096, 512, 128, 48, 16, 2):
        while id(plug := bytes(size)) < top:
            _plugs.append(plug)
    while id(smallest := object()) < top:
        _plugs.append(smallest)
