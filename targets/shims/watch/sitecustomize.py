"""Reports each pattern that a Python hook applies. See harness/discovery/watch.hpp for the format."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import Any

SEARCHES = ("search", "match", "fullmatch", "findall", "finditer")
usual_compile = vars(re)["_compile"]


def report(event: str, pattern: object, subject: object) -> None:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals is vars(re):
        frame = frame.f_back
    fields = (event, frame.f_code.co_filename, frame.f_lineno, pattern, str(subject)[:200])
    os.write(2, ("\x1e" + "".join(f"{field}\x1f" for field in fields)).encode(errors="replace"))


class Watched:
    __class__ = re.Pattern  # type: ignore[assignment]  # for isinstance()

    def __init__(self, compiled: re.Pattern[str]) -> None:
        self.compiled = compiled

    def __getattr__(self, name: str) -> object:
        method: Callable[..., object] = getattr(self.compiled, name)

        def search(string: str, *more: int) -> object:
            report("applied", self.compiled.pattern, string)
            return method(string, *more)

        return search if name in SEARCHES else method


def watched_compile(pattern: Any, flags: int) -> Watched:
    try:
        return pattern if type(pattern) is Watched else Watched(usual_compile(pattern, flags))
    except re.error:
        report("rejected", pattern, "")
        raise


vars(re)["_compile"] = watched_compile
