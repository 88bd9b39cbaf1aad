"""Work spread over the cores, one thread each."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from itertools import islice
from typing import TypeVar

from grb_assets.errors import GrbError
from grb_assets.threads import worker_limit

Item = TypeVar("Item")
Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"],
    "1",
)


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], *, worth_a_process: int, chunk: int = 1
) -> Iterator[Result]:
    """`function` of each item, in the order of finishing.

    A worker takes a second or two to start, so there is one for each `worth_a_process` items, up to the number
    of cores or `GRB_WORKERS`. Fewer items run in this process.
    """
    count = min(len(items) // worth_a_process, worker_limit())
    if count < 2:
        yield from map(function, items)
        return
    import loky

    chunks = (items[start : start + chunk] for start in range(0, len(items), chunk))
    pool = loky.ProcessPoolExecutor(count, env=ONE_THREAD, initializer=_follow, initargs=(os.getpid(),))
    try:
        running = {pool.submit(_each, function, part) for part in islice(chunks, 4 * count)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(_each, function, part) for part in islice(chunks, len(done))}
            for future in done:
                yield from future.result()
    except BrokenExecutor as error:
        raise GrbError("a worker process was killed, perhaps for memory; run again to resume") from error
    finally:
        pool.shutdown(kill_workers=True)


def _each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def _follow(parent: int) -> None:
    """End with the parent, however it ends, and leave Ctrl-C to it."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
