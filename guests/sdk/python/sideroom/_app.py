"""What componentize-py runs, once, in the build. The component starts from the memory it leaves."""

import importlib
import tomllib
from pathlib import Path

from ._boundary import PROJECT
from ._exports import *  # noqa: F403
from ._generated.exports import *  # noqa: F403
from ._registry import check_claims

importlib.import_module("plugin")
check_claims(tomllib.loads(Path(PROJECT, "plugin.toml").read_text(encoding="utf-8-sig")))
