"""Replaces this process by the static program beside it."""

import os
import sys
from pathlib import Path


def main() -> None:
    folder = Path(__file__).parent
    path = os.get_exec_path()
    # uvx puts its own environment first, where `python3` would not be the one that the hook runs on.
    own = str(Path(sys.prefix, "bin"))
    if sys.prefix not in (sys.base_prefix, os.environ.get("VIRTUAL_ENV")) and "UV" in os.environ:
        path = [entry for entry in path if entry != own]
    os.environ["PATH"] = os.pathsep.join([*path, str(folder)])
    os.execv(folder / "guardfuzz", ["guardfuzz", *sys.argv[1:]])
