"""Turns a Python that is about to run a hook into a server that runs each case in a fork.

The parent never runs the hook's code. It only does, ahead of time, what gives the same result in every case:
it compiles sources and patterns, and imports the parts of the standard library that every case imports.
A fork in which a case has left no trace takes the next case too.
targets/warm/server.hpp describes the messages.
"""

# ruff: noqa: BLE001, S102
from __future__ import annotations

import _socket
import atexit
import gc
import io
import marshal
import os
import site
import sys

import guardfuzz_traces

TYPE_CHECKING = False  # importing typing would slow every fork
if TYPE_CHECKING:
    from importlib.machinery import SourceFileLoader
    from types import CodeType
    from typing import Any, NoReturn
else:  # a hook that forgets to import importlib.machinery must fail as it does cold
    from _frozen_importlib_external import SourceFileLoader

CONTROL = 999  # out of the way of the hook's own descriptors
FORKING, COLD = 1, -1
MOST_CASES = 500  # in one fork, since the standard library's caches grow
LESSONS = 3  # a module is imported ahead once this many cases have all imported it
MOST_PATTERNS = 400  # re forgets patterns past 512
FOLDER = os.path.dirname(__file__)
LIBRARY = os.path.dirname(os.__file__) + os.sep
Module = type(sys)


def answer(status: int, feedback: bytes = b"") -> None:
    numbers = (status, 0, 0, len(feedback))
    message = b"".join(n.to_bytes(4, sys.byteorder, signed=True) for n in numbers) + feedback
    while message:
        message = message[os.write(CONTROL, message) :]


def open_high(path: str, number: int) -> int:
    low = os.open(path, os.O_RDWR | os.O_CREAT)
    os.dup2(low, number, inheritable=False)
    os.close(low)
    return number


def leave_no_trace() -> None:
    """Undoes how this file was slipped in, and finishes the work of the site module."""
    sys.path.remove(FOLDER)
    rest = [entry for entry in os.environ.pop("PYTHONPATH").split(":") if entry != FOLDER]
    if rest:
        os.environ["PYTHONPATH"] = ":".join(rest)
    if FOLDER in os.environ.get("NODE_OPTIONS", ""):
        del os.environ["NODE_OPTIONS"]
    del sys.modules[__name__], sys.modules["guardfuzz_traces"]
    site.execsitecustomize()
    if site.ENABLE_USER_SITE:
        site.execusercustomize()


def has_plain_parents(pid: int) -> bool:
    """Any other parent could change the hook's input or answer."""
    with open(f"/proc/{pid}/stat", "rb") as status, open(os.path.join(FOLDER, "wrappers"), "rb") as wrappers:
        name, _, fields = status.read().partition(b"(")[2].rpartition(b")")
        if pid != os.getpid() and name not in wrappers.read().split():
            return False
    return os.getsid(pid) == pid or has_plain_parents(int(fields.split()[1]))


def is_standard(path: str) -> bool:
    return not path or (path.startswith(LIBRARY) and "-packages" not in path[len(LIBRARY) :])


def cached_patterns() -> dict[tuple[type, Any, int], Any]:
    return getattr(sys.modules.get("re"), "_cache", {})


def use_streams(streams: list[int]) -> None:
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)


def flush_streams() -> bool:
    """False if one fails, which changes the exit status."""
    flushed = True
    for stream in sys.stdout, sys.stderr:
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception:
            flushed = False
    return flushed


class Server:
    def __init__(self) -> None:
        self.plugin: dict[str, Any] = {"__name__": "guardfuzz_plugin"}
        with open(os.path.join(FOLDER, "plugin.py"), "rb") as file:
            exec(compile(file.read(), "<plugin>", "exec", dont_inherit=True), self.plugin)
        self.compiled: dict[tuple[str, bytes], CodeType] = {}
        self.harmless: dict[int, bool] = {}  # by the id of a compiled file: whether it changes nothing shared
        self.loaded: list[CodeType] = []  # the hook's own modules in this case
        self.lessons: list[dict[str, str]] = []
        self.control = _socket.socket(fileno=CONTROL)
        self.report = open_high(os.path.join(FOLDER, "report"), CONTROL - 1)
        self.null = open_high(os.devnull, CONTROL - 2)
        self.script: CodeType | None = None
        self.warnings = ""
        self.directory = os.getcwd()
        self.attributes = dict(vars(sys.modules["__main__"]))
        if sys.argv[0] == "-m":
            with open("/proc/self/cmdline", "rb") as file:
                self.name = os.fsdecode(file.read().split(b"\0")[-len(sys.argv) - 1])
            self.folder = self.directory
            __import__("runpy")
        else:
            path = os.path.join(self.directory, sys.argv[0])
            self.folder = os.path.dirname(os.path.realpath(path))
            self.attributes.update(
                __file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path)
            )
            sys.stderr = captured = io.StringIO()
            self.script = self.compile_ahead(path)
            sys.stderr, self.warnings = sys.__stderr__, captured.getvalue()
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if is_standard(loader.path):
                return usual(loader, name)
            self.loaded.append(self.compile(loader.path))
            return self.loaded[-1]

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def compile(self, path: str) -> CodeType:
        with open(path, "rb", buffering=0) as file:
            source = file.read()
        if (path, source) not in self.compiled:
            self.compiled[path, source] = compile(source, path, "exec", dont_inherit=True)
        return self.compiled[path, source]

    def compile_ahead(self, path: str) -> CodeType:
        code = self.compile(path)
        if id(code) not in self.harmless:
            with open(path, "rb") as file:
                self.harmless[id(code)] = guardfuzz_traces.changes_nothing_shared(file.read(), path)
        return code

    def receive_streams(self) -> list[int]:
        request, attached, _, _ = self.control.recvmsg(9, _socket.CMSG_SPACE(12), _socket.MSG_WAITALL)
        if not request:
            raise EOFError
        return memoryview(attached[0][2]).cast("i").tolist()

    def serve(self) -> None:
        gc.freeze()
        while True:
            streams = self.receive_streams()
            child = os.fork()
            if child == 0:
                self.serve_in_fork(streams)
            for stream in streams:
                os.close(stream)
            status = os.waitpid(child, 0)[1]
            size = os.lseek(self.report, 0, os.SEEK_END)
            feedback = b""
            if size:
                feedback, modules, patterns = marshal.loads(os.pread(self.report, size, 0))
                os.ftruncate(self.report, 0)
                if modules or patterns or len(self.lessons) < LESSONS:
                    self.learn(modules, patterns)
            answer(os.WEXITSTATUS(status) if os.WIFEXITED(status) else COLD, feedback)

    def learn(self, modules: dict[str, str], patterns: list[tuple[Any, int]]) -> None:
        sys.stderr = io.StringIO()
        for path in modules.values():
            if path.endswith(".py") and not is_standard(path) and os.path.exists(path):
                self.compile_ahead(path)
        if len(self.lessons) < LESSONS:
            self.lessons.append(modules)
            if len(self.lessons) == LESSONS:
                self.import_ahead()
        for pattern, flags in patterns if "re" in sys.modules else []:
            sys.modules["re"].compile(pattern, flags)
        sys.stderr = sys.__stderr__
        gc.freeze()

    def import_ahead(self) -> None:
        common = {n: path for n, path in self.lessons[0].items() if all(n in seen for seen in self.lessons)}
        names = getattr(sys, "stdlib_module_names", None)
        if names is None or any(n in names and not is_standard(path) for n, path in common.items()):
            return  # a file of the hook's hides a standard module
        for name, path in common.items():
            if is_standard(path) and name.partition(".")[0] in names and name not in sys.modules:
                __import__(name)

    def serve_in_fork(self, streams: list[int]) -> NoReturn:
        """The parent answers for the case with which the fork ends."""
        os.setsid()
        use_streams(streams)
        search_path = [*sys.path]
        ready = len(self.lessons) == LESSONS and "end" not in self.plugin
        if not (ready and self.script and self.harmless[id(self.script)]):
            os._exit(self.run_case())
        traces = guardfuzz_traces.Traces()
        for _ in range(MOST_CASES):
            status = self.run_case(traces)
            sys.modules["__main__"] = Module("__main__")
            if traces.found():
                os._exit(status)
            for number in range(3):
                os.dup2(self.null, number)
            sys.stdin.read()
            sys.path[:] = search_path
            answer(status)
            use_streams(self.receive_streams())
        os._exit(self.run_case())

    def run_case(self, traces: guardfuzz_traces.Traces | None = None) -> int:
        """Does what the interpreter does from the hook's first line to its end."""
        os.chdir(self.directory)  # a reset of the sandbox may have made it anew
        self.loaded = []
        if traces:
            traces.left = False
        pid, known_modules, known_patterns = os.getpid(), len(sys.modules), len(cached_patterns())
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, self.folder)
        if self.warnings:
            sys.stderr.write(self.warnings)
        status = self.run_hook()
        if "threading" in sys.modules:
            sys.modules["threading"]._shutdown()
        atexit._run_exitfuncs()
        flushed = flush_streams()

        imported = list(sys.modules)[known_modules:] if len(sys.modules) > known_modules else []
        if traces and sum(self.harmless.get(id(code), False) for code in self.loaded) != len(imported):
            traces.left = True
        if os.getpid() == pid and (not traces or traces.left):
            self.write_report(imported, known_patterns)
        # Dropping the hook's modules runs __del__ methods and flushes the files that it left open.
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        for name in "__main__", *imported:
            sys.modules.pop(name, None)
        gc.collect(2 if gc.get_objects(2) else 1)  # a full pass touches many pages that the fork shares
        flush_streams()
        return status if flushed else 120

    def run_hook(self) -> int:
        main = sys.modules["__main__"] = Module("__main__")
        vars(main).update(self.attributes)
        try:
            if "begin" in self.plugin:
                self.plugin["begin"]()
            if self.script:
                exec(self.script, vars(main))
            else:
                sys.modules["runpy"]._run_module_as_main(self.name)
        except SystemExit as request:
            if request.code is None or isinstance(request.code, int):
                return (request.code or 0) & 255
            print(request.code, file=sys.stderr)
            return 1
        except Exception as error:
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            return 1
        return 0

    def write_report(self, imported: list[str], known_patterns: int) -> None:
        feedback = bytes(self.plugin["end"]()) if "end" in self.plugin else b""
        cache = cached_patterns()
        patterns = [key[1:] for key in cache] if known_patterns < len(cache) <= MOST_PATTERNS else []
        modules = {}
        if patterns or len(self.lessons) < LESSONS:
            specs = {name: getattr(sys.modules[name], "__spec__", None) for name in imported}
            modules = {n: getattr(sys.modules[n], "__file__", "") or "" for n, spec in specs.items() if spec}
        elif not feedback:
            return
        plain = [(pattern, int(flags)) for pattern, flags in patterns if type(pattern) in (str, bytes)]
        os.pwrite(self.report, marshal.dumps((feedback, modules, plain)), 0)


def main() -> None:
    leave_no_trace()
    os.dup2(3, CONTROL, inheritable=False)
    os.close(3)
    server = Server()
    while probe := os.read(0, 65536):
        os.write(1, probe)
    os.write(2, b"\n")
    answer(FORKING)
    server.serve()


# A search path that was empty now ends in an empty entry, which means the current folder.
RUNS_A_FILE = sys.argv[0] != "-c" and not sys.flags.inspect
if RUNS_A_FILE and os.environ["PYTHONPATH"] != FOLDER + ":" and has_plain_parents(os.getpid()):
    try:
        main()
    finally:
        # In the server and in a fork alike, whatever was not foreseen makes the case run cold.
        os.kill(os.getpid(), 9)

# A wrapper may ask Python something before it chooses the hook, and must get the usual answer.
THIS = sys.modules[__name__]
leave_no_trace()
sys.modules.setdefault(__name__, THIS)
