"""Tells whether a case has left its process as it found it, so that the next case needs no new fork.

The hook's source must show no way of changing what all cases share, and the case itself must do nothing
with a lasting effect. Whatever is not known to be harmless costs a fork.
"""

from __future__ import annotations

import _ast
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Standard modules whose functions keep no state, other than through the names and events below.
STATELESS_MODULES = {
    *("__future__", "abc", "argparse", "base64", "collections", "configparser", "contextlib", "copy"),
    *("dataclasses", "datetime", "difflib", "enum", "fnmatch", "functools", "glob", "hashlib", "io"),
    *("ipaddress", "itertools", "json", "math", "operator", "os", "pathlib", "posixpath", "re", "shlex"),
    *("shutil", "stat", "string", "subprocess", "sys", "textwrap", "time", "tomllib", "traceback", "types"),
    *("typing", "unicodedata", "urllib"),
}
CHANGING_NAMES = {
    *("__builtins__", "__dict__", "__import__", "__setattr__", "__subclasses__", "addaudithook", "delattr"),
    *("detach", "eval", "exec", "install_opener", "meta_path", "modules", "nice", "path_hooks"),
    *("reconfigure", "register", "register_at_fork", "set_int_max_str_digits", "setattr"),
    *("setrecursionlimit", "tzset", "umask", "vars", "*"),
}
# The starts of the names of audit events. Files are put back with the sandbox.
PASSING_EVENTS = (
    *("open", "import", "exec", "compile", "builtins.id", "code.__new__", "function.__new__", "object.__"),
    *("sys._getframe", "sys.excepthook", "time.sleep", "glob.", "pathlib.", "shutil.", "os.chmod"),
    *("os.listdir", "os.mkdir", "os.remove", "os.rename", "os.scandir", "os.walk", "gc.get_objects"),
)


def changes_nothing_shared(source: bytes, path: str) -> bool:
    standard = getattr(sys, "stdlib_module_names", None)
    nodes: list[Any] = [compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)]
    imported: set[str] = set()
    modules, names, assigned_to = set(), set(), set()
    for node in nodes:
        for value in vars(node).values():
            nodes += [
                part for part in (value if type(value) is list else [value]) if isinstance(part, _ast.AST)
            ]
        names.add(getattr(node, "id", None) or getattr(node, "attr", None))
        if isinstance(node, (_ast.Import, _ast.ImportFrom)):
            names.update(alias.name for alias in node.names)
            imported.update((alias.asname or alias.name).partition(".")[0] for alias in node.names)
            modules.update(
                [node.module or ""] if hasattr(node, "module") else [alias.name for alias in node.names]
            )
        # An item of a standard module's table is as shared as an attribute.
        if isinstance(node, (_ast.Attribute, _ast.Subscript)) and not isinstance(node.ctx, _ast.Load):
            while isinstance(node, (_ast.Attribute, _ast.Subscript)):
                node = node.value
            assigned_to.add(getattr(node, "id", None))
    used = {module.partition(".")[0] for module in modules}
    return (
        standard is not None
        and used & standard <= STATELESS_MODULES
        and not names & CHANGING_NAMES
        and not assigned_to & imported
    )


class Traces:
    """Watches one fork."""

    def __init__(self) -> None:
        self.left = False
        self.usual = self.state()
        sys.addaudithook(self.hear)

    def hear(self, event: str, _: object) -> None:
        if not event.startswith(PASSING_EVENTS):
            self.left = True

    @staticmethod
    def state() -> object:
        streams = [(stream, stream.closed) for stream in (sys.stdin, sys.stdout, sys.stderr)]
        return streams, [*sys.argv], len(sys.modules), os.getppid(), os.listdir("/proc/self/fd")

    def found(self) -> bool:
        return self.left or self.state() != self.usual
