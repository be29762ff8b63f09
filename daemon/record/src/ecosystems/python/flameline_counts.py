"""Counts the calls of the project's functions, and the statements of its changed files. It needs Python 3.8.

Each file gets its counters as it is compiled. A trace function would be simpler, but coverage.py and pytest-benchmark
replace that. The counters are a mapped file, `PID.counters`, so they outlive a process that is killed. `PID.places`
has one line of JSON for each compiled file, which says what they count.
"""

import ast
import builtins
import json
import mmap
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from threading import RLock
from types import CodeType
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

COUNTERS = "__flameline_counters__"
MOST_COUNTERS = 1 << 22
# The folder of sitecustomize.py.
HOOK = os.environ["FLAMELINE_PYTHON_HOOK"]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# A test may replace these.
usual_compile, write, dumps, absolute = compile, os.write, json.dumps, os.path.abspath


class Counters:
    """The counters of this process."""

    def __init__(self, folder: str) -> None:
        self.folder, self.used = folder, 0
        self.described: List[bytes] = []
        self.open()
        os.register_at_fork(after_in_child=self.open)

    def open(self) -> None:
        # A program that replaces itself keeps its process id.
        self.name = os.path.join(self.folder, "%d-%s" % (os.getpid(), os.urandom(4).hex()))
        with open(self.name + ".counters", "w+b") as file:
            file.truncate(8 * MOST_COUNTERS)
            self.values = memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")
        self.lock = RLock()
        setattr(builtins, COUNTERS, self.values)
        builtins.__flameline_count__ = self.count
        self.append(".places", b"".join(self.described))

    def count(self, counter: int) -> None:
        self.values[counter] += 1

    def take(self) -> int:
        self.used += 1
        return self.used - 1

    def describe(self, places: Dict[str, Any]) -> None:
        self.described.append(dumps(places).encode() + b"\n")
        self.append(".places", self.described[-1])

    def append(self, extension: str, data: bytes, open_file: Callable[..., int] = os.open, close: Callable[[int], None] = os.close) -> None:
        file = open_file(self.name + extension, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        write(file, data)
        close(file)


class Rewriter(ast.NodeTransformer):
    """Adds counters to one module. A counter has the place of the code that it counts, so no line number changes."""

    def __init__(self, counters: Counters, counts_statements: bool) -> None:
        self.counters, self.counts_statements = counters, counts_statements
        self.entries: List[Tuple[int, int, int]] = []
        self.lines: Dict[int, int] = {}
        # The lines on which a statement starts. The first one there speaks for the line.
        self.started: Set[int] = set()

    def rewrite(self, module: ast.Module) -> ast.Module:
        module.body = self.block(module.body)
        return module

    def block(self, statements: List[ast.stmt], entry: Optional[int] = None) -> List[ast.stmt]:
        """The `entry` counter goes before the first statement that does anything."""
        rewritten = []
        for statement in statements:
            counter = None
            if not is_declaration(statement):
                counter, entry = (self.counters.take() if entry is None and self.counts_statements else entry), None
            if counter is not None:
                self.claim(statement, counter)
                rewritten.append(increment(counter, statement))
            rewritten.append(self.visit(statement))
        return rewritten + ([] if entry is None else [increment(entry, statements[-1])])

    def claim(self, node: Any, counter: int) -> None:
        first = min([node.lineno] + [decorator.lineno for decorator in getattr(node, "decorator_list", [])])
        if self.counts_statements:
            self.lines.update((line, counter) for line in range(first, last_line(node) + 1) if line not in self.started)
            self.started.add(first)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        entry = None
        if isinstance(node, FUNCTIONS):
            entry = self.enter(node)
            # Defining a function costs nothing, unless that makes a call.
            first = node.body[0].lineno if any(isinstance(it, ast.Call) for it in ast.walk(node.args)) else node.lineno
            self.lines.update((line, entry) for line in range(first, last_line(node) + 1) if self.counts_statements)
        elif isinstance(node, ast.ExceptHandler) and self.counts_statements:
            entry = self.counters.take()
            self.claim(node, entry)
        for name, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self.block(value, entry))
            else:
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self.visit(child)
        if isinstance(node, ast.Lambda):
            count = ast.Call(ast.Name("__flameline_count__", ast.Load()), [ast.Constant(self.enter(node))], [])
            node.body = ast.copy_location(ast.BoolOp(ast.Or(), [placed(count, node.body), node.body]), node.body)
        return node

    def enter(self, function: Any) -> int:
        counter = self.counters.take()
        self.entries.append((function.lineno - 1, function.col_offset, counter))
        return counter


def last_line(node: Any) -> int:
    """The statements that pytest adds have none."""
    return getattr(node, "end_lineno", None) or node.lineno


def is_declaration(statement: ast.stmt) -> bool:
    """These compile to nothing, and some must stay first. A counter would also give them a line in a coverage report."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    is_annotation = isinstance(statement, ast.AnnAssign) and statement.value is None
    return is_text or is_future or is_annotation or isinstance(statement, (ast.Global, ast.Nonlocal))


def increment(counter: int, at: ast.stmt) -> ast.stmt:
    index = ast.Constant(counter) if sys.version_info >= (3, 9) else ast.Index(ast.Constant(counter))
    target = ast.Subscript(ast.Name(COUNTERS, ast.Load()), index, ast.Store())
    return placed(ast.AugAssign(target, ast.Add(), ast.Constant(1)), (getattr(at, "decorator_list", None) or [at])[0])


def placed(tree: Any, at: Any) -> Any:
    for node in ast.walk(tree):
        node.lineno = node.end_lineno = at.lineno
        node.col_offset = node.end_col_offset = at.col_offset
    return tree


class Script:
    """Python compiles its script without calling `compile`, unless a path hook offers to import that as `__main__`."""

    def __init__(self, path: str) -> None:
        if path not in (sys.argv[0], absolute(sys.argv[0]), os.path.join(os.getcwd(), sys.argv[0])):
            raise ImportError
        self.path = path
        sys.path_hooks.remove(Script)

    def find_spec(self, name: str, _target: object = None) -> Optional[ModuleSpec]:
        return ModuleSpec(name, self, origin=self.path) if name == "__main__" else None

    def get_code(self, _name: str) -> CodeType:
        return usual_compile("__loader__.run(globals())", __file__, "exec")

    def run(self, names: Dict[str, Any]) -> None:
        """Leaves all as it is for a script that Python runs by itself."""
        loader = SourceFileLoader("__main__", self.path)
        names.update(__spec__=None, __package__=None, __loader__=loader)
        sys.path_importer_cache.pop(self.path, None)
        sys.path[0:1] = [] if getattr(sys.flags, "safe_path", False) else [os.path.dirname(os.path.realpath(self.path))]
        exec(compile(loader.get_data(self.path), self.path, "exec", dont_inherit=True), names)


def starts_uncounted_python(event: str, arguments: Tuple[Any, ...]) -> bool:
    """Such a Python has an environment of its own, or is told to ignore ours."""
    if event not in ("subprocess.Popen", "os.exec", "os.posix_spawn"):
        return False
    words = [os.fsdecode(word) for word in (arguments[1] if isinstance(arguments[1], (list, tuple)) else [arguments[1]])]
    variables = os.environ if arguments[-1] is None else arguments[-1]
    is_python = any("python" in word or word.startswith(os.path.dirname(sys.executable)) for word in words[:3])
    is_hooked = "FLAMELINE_PYTHON_INSTRUMENT" in variables and HOOK in variables.get("PYTHONPATH", "")
    return is_python and not (is_hooked and {"-I", "-E", "-S"}.isdisjoint(words[1:3]))


def start(folder: str, is_own: Callable[[str], bool]) -> None:
    counters = Counters(folder)
    with open(os.path.join(folder, "changed.json"), encoding="utf-8") as file:
        changed = set(json.load(file))

    def counting_compile(source: Any, filename: Any, mode: str, flags: int = 0, dont_inherit: bool = False, *rest: Any, **named: Any) -> Any:
        if not dont_inherit:
            flags |= sys._getframe(1).f_code.co_flags & 0x1000000  # from __future__ import annotations
        path = absolute(os.fsdecode(filename))
        if mode == "exec" and not flags & ast.PyCF_ONLY_AST and path.endswith(".py") and is_own(path):
            tree = source if isinstance(source, ast.AST) else usual_compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, True)
            with counters.lock:
                rewriter = Rewriter(counters, os.path.realpath(path) in changed)
                source = rewriter.rewrite(tree)
                lines = [(line - 1, counter) for line, counter in rewriter.lines.items()]
                counters.describe({"file": path, "entries": rewriter.entries, "lines": lines})
        return usual_compile(source, filename, mode, flags, True, *rest, **named)

    def note_children(event: str, arguments: Tuple[Any, ...]) -> None:
        if starts_uncounted_python(event, arguments):
            counters.append(".partial", b"")

    builtins.compile = counting_compile
    # The counters' numbers hold only in this process.
    sys.dont_write_bytecode = True
    sys.addaudithook(note_children)
    if os.path.isfile(sys.argv[0]) and sys.argv[0].endswith(".py") and is_own(absolute(sys.argv[0])):
        sys.path_hooks.insert(0, Script)
