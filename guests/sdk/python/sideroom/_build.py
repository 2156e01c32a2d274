"""Makes .build/component.wasm. `sideroom plugin build` runs this in the project's own venv."""

import os
import shutil
import subprocess
import sys
import sysconfig


def componentize_py(*arguments: str) -> None:
    program = os.path.join(sysconfig.get_path("scripts"), "componentize-py")
    command = [program, "--quiet", "--wit-path", ".build/wit", *arguments]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


# The component gets bindings of its own. These are for editors and mypy.
shutil.rmtree(".build/bindings", ignore_errors=True)
componentize_py("--world", "plugin", "bindings", ".build/bindings")

path = [".", ".build/sdk", sysconfig.get_path("purelib")]
options = [f"--python-path={folder}" for folder in path] + ["--output=.build/component.wasm"]
componentize_py("--world", "guest", "componentize", "sideroom._app", *options)
