"""What componentize-py runs, once. Every instance starts from the memory that this leaves."""

import importlib
import os
import sys

from .._exports import *  # noqa: F403
from .._generated.exports import *  # noqa: F403
from . import disk, library, local_time, shortcuts, snapshot, zones
from .script_engine import ScriptEngine as ScriptEngine

# Any other module is unpacked and run by each instance that imports it.
PRELOADED = """
    __future__ _strptime base64 bisect calendar collections contextlib copy csv datetime decimal
    difflib encodings.ascii encodings.latin_1 encodings.utf_8_sig fnmatch glob hashlib heapq hmac
    html importlib.util itertools logging math pathlib pprint random secrets shlex string struct
    textwrap tomllib unicodedata urllib.parse uuid zoneinfo
"""

library.install()
disk.mount(zones.FOLDER, zones.Zones())
disk.install()
local_time.install()

os.environ["PYTHONTZPATH"] = zones.FOLDER
for name in PRELOADED.split():
    importlib.import_module(name)
os.environ.clear()
sys.dont_write_bytecode = True

shortcuts.install()
snapshot.prepare()
