"""Records which instructions of a Python hook run. See targets/coverage/probe.hpp for the format."""

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

# Tracing stops after this many steps, so that it cannot make a hook time out.
MOST_STEPS = 100_000
NOT_THE_HOOK = (os.path.dirname(os.__file__) + os.sep, "<", os.path.expanduser("~/.guardfuzz"))
# This module, and the import hooks that an installation starts in every program.
BYSTANDERS = (__name__, "_distutils_hack", "_virtualenv")

reached: dict[CodeType, set[int]] = {}
steps_left = 0


def on_call(frame: FrameType, _event: str, _argument: object) -> Callable[..., Any] | None:
    if frame.f_code.co_filename.startswith(NOT_THE_HOOK) or frame.f_globals.get("__name__") in BYSTANDERS:
        return None
    note = reached.setdefault(frame.f_code, set()).add

    def on_step(current: FrameType, _event: str, _argument: object) -> Callable[..., Any]:
        global steps_left
        note(current.f_lasti)
        steps_left -= 1
        if steps_left < 0:
            sys.settrace(None)
        return on_step

    # Lines would not show how far `a and b and c` got.
    frame.f_trace = on_step
    frame.f_trace_opcodes = True
    return on_step


def begin() -> None:
    global steps_left
    reached.clear()
    steps_left = MOST_STEPS
    # Python 3.12 reports instructions only if some frame asked before tracing starts.
    sys._getframe().f_trace_opcodes = True
    sys.settrace(on_call)


def end() -> bytes:
    sys.settrace(None)
    lines = [
        f"@{code.co_filename}\t{code.co_firstlineno}{code.co_name}\t{' '.join(map(str, offsets))}\n"
        for code, offsets in reached.items()
    ]
    return "".join(lines).encode(errors="replace")


def trace_process() -> None:
    """For a cold run, in which nothing else calls begin() and end()."""

    def save() -> None:
        with open(os.environ["GUARDFUZZ_TRACE"], "ab") as trace:
            trace.write(end())

    atexit.register(save)
    begin()
