"""Computing on one thread.

Work is spread over processes. Threads would compete with them, stall when the machine is busy, and make sums
depend on the number of cores.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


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
