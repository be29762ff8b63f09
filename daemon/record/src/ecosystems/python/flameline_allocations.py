"""Has Python write its stack for each sample of malloc/sampler.c.

A sample is taken in the middle of an allocation, where no Python code can run. But faulthandler is made to write the
stack at any moment, and allocates nothing.
"""

import atexit
import ctypes
import faulthandler
import fcntl
import os
import signal
import sys
from typing import Callable

# A program may close all its descriptors, and then open a file of its own. That gets a low one.
LOWEST_DESCRIPTOR = 200


def start(folder: str, _is_own: Callable[[str], bool]) -> None:
    sample = ctypes.CDLL(os.environ["FLAMELINE_SAMPLER"]).flameline_sample_python

    def begin() -> None:
        opened = os.open(os.path.join(folder, "%d.samples" % os.getpid()), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        file = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR)
        os.close(opened)
        # This signal is ignored by default, so it does no harm once the handler has gone.
        faulthandler.register(signal.SIGURG, file, all_threads=False)
        sample(file, sys.version_info[:2] == (3, 13))

    atexit.register(sample, -1, False)
    os.register_at_fork(after_in_child=begin)
    begin()
