"""Let `multiprocessing`'s pool of threads work in the sandbox, which has no shared memory."""

import threading
from multiprocessing.pool import Pool, ThreadPool
from multiprocessing.queues import SimpleQueue
from types import SimpleNamespace
from typing import Any


def allow_thread_pools() -> None:
    """Give its queue the locks of threads, in place of locks that processes could share."""
    context: Any = SimpleNamespace(Lock=threading.Lock)
    context.SimpleQueue = lambda: SimpleQueue(ctx=context)

    def start(
        self: Any, processes: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> None:
        Pool.__init__(self, processes, initializer, initargs, context=context)

    ThreadPool.__init__ = start  # type: ignore[method-assign]
