"""Computing on one thread.

Work is spread over processes. Threads would compete with them, stall when the machine is busy, and make sums
depend on the number of cores.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

from grb_assets.errors import InputError


def worker_limit() -> int:
    """How many cores may be used at once: `GRB_WORKERS`, or else all that this process has."""
    if not (typed := os.environ.get("GRB_WORKERS", "").strip()):
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not typed.isdecimal() or int(typed) < 1:
        raise InputError(f"expected GRB_WORKERS to be a whole number from 1, got {typed!r}")
    return int(typed)


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold PyTorch and the linear algebra libraries that are loaded to one thread. It also serves as a decorator."""
    torch = sys.modules.get("torch")
    torch_threads = torch.get_num_threads() if torch else 1
    with _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        try:
            if torch:
                torch.set_num_threads(1)
            yield
        finally:
            if torch:
                torch.set_num_threads(torch_threads)


@lru_cache(maxsize=1)
def _controller(has_scipy: bool) -> ThreadpoolController:
    """Finding the libraries takes milliseconds. SciPy brings one of its own, so they are looked for again then."""
    return ThreadpoolController()
