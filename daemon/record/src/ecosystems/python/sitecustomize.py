"""Runs as each Python of a recorded command starts. It must work in any Python 3, and import next to nothing.

This file's folder is the meeting place: a process makes `PID.started`, and waits until that is `PID.attached`.
"""

import os
import sys

HERE = os.path.dirname(__file__)
ROOT = os.environ.get("FLAMELINE_PYTHON_ROOT", "")
WORKING_TREE = os.environ.get("FLAMELINE_PYTHON_WORKING_TREE", "")
CACHE = os.environ.get("FLAMELINE_PYTHON_CACHE", "")
RECORDER = os.environ.get("FLAMELINE_PYTHON_RECORDER", "")
INSTRUMENT = os.environ.get("FLAMELINE_PYTHON_INSTRUMENT", "")
PATIENCE_SECONDS = 30
PR_SET_PTRACER = 0x59616D61


def is_source_under(root: str, path: str) -> bool:
    parts = (path + os.sep)[len(root) :].split(os.sep)
    is_installed = "site-packages" in parts or (path + os.sep).startswith(os.path.dirname(os.__file__))
    return (path + os.sep).startswith(root + os.sep) and not is_installed


def in_checkout(path: str) -> str:
    real = os.path.realpath(path)
    is_moved = os.path.isabs(path) and is_source_under(WORKING_TREE, real) and not is_source_under(ROOT, real)
    return ROOT + real[len(WORKING_TREE) :] if is_moved else path


class CheckoutFinder:
    """Stands in for the finder of a package that was installed with `pip install -e`."""

    def __init__(self, finder: object) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> object:
        return getattr(self.finder, name)

    def find_spec(self, name: str, *arguments: object, **keywords: object) -> object:
        spec = self.finder.find_spec(name, *arguments, **keywords)
        if spec is None or not spec.has_location or in_checkout(spec.origin) == spec.origin:
            return spec
        from importlib.util import spec_from_file_location

        origin = in_checkout(spec.origin)
        return spec_from_file_location(name, origin) if os.path.exists(origin) else None


class PyperfFinder:
    """Hands pyperf's runner to its plug-in, as soon as that has been defined."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name != "pyperf._runner":
            return None
        spec = sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, path)
        usual = spec.loader.exec_module

        def exec_module(module: object) -> None:
            usual(module)
            if "PYTEST_CURRENT_TEST" not in os.environ:
                __import__("flameline_pyperf").watch(module.Runner)

        spec.loader.exec_module = exec_module
        return spec


def import_own_side() -> None:
    sys.path[:] = [in_checkout(entry) for entry in sys.path]
    for at, finder in enumerate(sys.meta_path):
        if hasattr(finder, "find_spec") and not finder.__module__.startswith(("_frozen", "_distutils")):
            sys.meta_path[at] = CheckoutFinder(finder)


def keep_pip_from_users_environment() -> None:
    """A script may have the path of that environment written into it. One that is newer than the checkout is its own."""
    words, settings = getattr(sys, "orig_argv", sys.argv), os.path.join(sys.prefix, "pyvenv.cfg")
    is_pip = any(os.path.basename(word).startswith("pip") for word in words[:3])
    if not (is_pip and {"install", "uninstall"} & set(words) and os.path.exists(settings)):
        return
    if os.path.getmtime(settings) < os.path.getmtime(os.path.join(ROOT, ".git")) and not sys.prefix.startswith(os.path.dirname(CACHE)):
        sys.stderr.write("pip would change your environment %s from a temporary checkout. " % sys.prefix)
        sys.stderr.write("Activate it before you start Flameline, and let the script call the pip on the PATH.\n")
        os._exit(126)


def cache_alike() -> None:
    """Each side compiles its own code once, outside its tree. Libraries keep the caches that they have."""
    loaders = sys.modules["_frozen_importlib_external"]
    usual = loaders.cache_from_source

    def cache_from_source(path: str, *arguments: object, **keywords: object) -> str:
        is_own = is_source_under(ROOT, os.path.abspath(path))
        sys.pycache_prefix = CACHE if is_own else users_prefix
        try:
            return usual(path, *arguments, **keywords)
        finally:
            # pytest reads this for the modules whose assertions it rewrites.
            sys.pycache_prefix = CACHE

    users_prefix, sys.pycache_prefix = getattr(sys, "pycache_prefix", None), CACHE
    loaders.cache_from_source = cache_from_source


def run_the_hidden_one() -> None:
    """The installation may have a sitecustomize of its own."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def note_collections() -> None:
    """py-spy charges a garbage collection to the line that set it off. This notes the full ones that Python starts."""
    import gc
    import time

    started = []

    def note(phase: str, details: "dict[str, int]") -> None:
        if phase == "start" and details["generation"] == 2 and gc.get_count()[0] > gc.get_threshold()[0]:
            started.append(time.process_time())
        elif phase == "stop" and started:
            seconds, caller = time.process_time() - started.pop(), sys._getframe().f_back
            if caller is not None and os.path.isdir(HERE):
                entry = "%f %s %s\n" % (seconds, caller.f_lineno, caller.f_code.co_filename)
                file = os.open(os.path.join(HERE, "%d.collections" % os.getpid()), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
                os.write(file, os.fsencode(entry))
                os.close(file)

    if hasattr(gc, "callbacks"):
        gc.callbacks.append(note)


def allow_tracing() -> None:
    """Most Linux systems let only an ancestor trace a process, unless it names another. A child does not inherit that."""
    try:
        with open("/proc/sys/kernel/yama/ptrace_scope", "rb") as setting:
            if setting.read().strip() == b"1":
                import ctypes

                ctypes.CDLL(None).prctl(PR_SET_PTRACER, ctypes.c_ulong(int(RECORDER)), 0, 0, 0)
    except (OSError, ImportError):
        pass


def wait_for_py_spy() -> None:
    import atexit
    import time

    process, deadline = os.getpid(), time.monotonic() + PATIENCE_SECONDS
    place = os.path.join(HERE, str(process))

    def note_cpu_time() -> None:
        if os.getpid() == process and os.path.isdir(HERE):
            with open(place + ".cpu", "wb") as file:
                file.write(b"%f" % (1000 * (time.process_time() - at_start)))

    # A daemon may outlive the run.
    if not os.path.isdir(HERE):
        return
    allow_tracing()
    open(place + ".started", "wb").close()
    while os.path.exists(place + ".started") and time.monotonic() < deadline:
        time.sleep(0.002)
    at_start = time.process_time()
    atexit.register(note_cpu_time)


def start_instrument() -> None:
    """The folder has a module that counts calls or samples allocations, and receives what that writes."""
    sys.path.insert(0, INSTRUMENT)
    try:
        instrument = __import__("flameline_instrument")
    finally:
        sys.path.remove(INSTRUMENT)
    instrument.start(INSTRUMENT, lambda path: is_source_under(ROOT, path))


run_the_hidden_one()
if ROOT:
    if WORKING_TREE != ROOT:
        keep_pip_from_users_environment()
    # It changes nothing in the working tree, but takes its time, which both sides must pay.
    import_own_side()
    cache_alike()
    if "FLAMELINE_CASES" in os.environ:
        sys.meta_path.insert(0, PyperfFinder())
    if INSTRUMENT and sys.version_info >= (3, 8) and os.path.isdir(INSTRUMENT):
        start_instrument()
    if RECORDER:
        wait_for_py_spy()
        note_collections()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=wait_for_py_spy)
