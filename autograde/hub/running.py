"""What runs inside JupyterHub: it follows the roster as that changes, and limits memory."""

import contextlib
import functools
import json
import time
import weakref
from collections import defaultdict
from pathlib import Path
from typing import Any

import psutil
from jupyterhub.auth import PAMAuthenticator
from jupyterhub.spawner import LocalProcessSpawner
from tornado.ioloop import PeriodicCallback

from autograde.common.files import write_whole
from autograde.hub.assignments.places import message_file
from autograde.hub.layout import Layout


class LiveRoster:
    def __init__(self, path: Path) -> None:
        self.path = path

    @functools.lru_cache(maxsize=1)  # noqa: B019 (a hub has one)
    def _read(self, version: int) -> tuple[dict[str, bool], set[str]]:
        saved = json.loads(self.path.read_bytes())
        return {each["login"]: each["instructor"] for each in saved["people"]}, set(
            saved["blocked"]
        )

    @property
    def people(self) -> dict[str, bool]:
        """Whether each is an instructor."""
        return self._read(self.path.stat().st_mtime_ns)[0]

    @property
    def dropped(self) -> set[str]:
        return self._read(self.path.stat().st_mtime_ns)[1]


class RosterAuthenticator(PAMAuthenticator):
    roster: LiveRoster

    async def authenticate(self, handler: Any, data: Any) -> Any:
        login = data["username"].strip().lower()  # a phone starts it with a capital
        return await super().authenticate(handler, data | {"username": login})

    def check_allowed(self, username: str, authentication: Any = None) -> bool:
        return username in self.roster.people or super().check_allowed(username, authentication)

    def check_blocked_users(self, username: str, authentication: Any = None) -> bool:
        dropped = username in self.roster.dropped
        return not dropped and super().check_blocked_users(username, authentication)

    async def refresh_user(self, user: Any, handler: Any = None) -> bool:
        return user.name not in self.roster.dropped


class LimitedSpawner(LocalProcessSpawner):
    """JupyterHub's own takes `mem_limit` as advice. A control group needs systemd, or a VM."""

    layout: Layout
    roster: LiveRoster
    everyone: "weakref.WeakSet[LimitedSpawner]" = weakref.WeakSet()
    watch: PeriodicCallback | None = None

    async def start(self) -> Any:
        if self.user.name in self.roster.dropped:
            raise RuntimeError(f"{self.user.name} is no longer in this class.")
        return await super().start()

    def start_polling(self) -> None:
        super().start_polling()
        self.everyone.add(self)
        if not LimitedSpawner.watch:  # one look at the machine's processes serves them all
            LimitedSpawner.watch = PeriodicCallback(_limit_memory, 1000)
            LimitedSpawner.watch.start()

    async def poll(self) -> Any:
        status = await super().poll()
        if status is None and self.user.name in self.roster.dropped:
            with contextlib.suppress(psutil.Error):
                psutil.Process(self.pid).terminate()
        return status


def _limit_memory() -> None:
    owned = defaultdict(list)
    for process in psutil.process_iter(["uids", "memory_info"]):
        if process.info["uids"] and (memory := process.info["memory_info"]):
            owned[process.info["uids"].real].append((memory.rss - memory.shared, process))
    for spawner in list(LimitedSpawner.everyone):
        with contextlib.suppress(psutil.Error):
            if spawner.pid and spawner.mem_limit:
                _limit(spawner, owned[psutil.Process(spawner.pid).uids().real])


def _limit(spawner: LimitedSpawner, processes: list[tuple[int, psutil.Process]]) -> None:
    if sum(size for size, _ in processes) <= spawner.mem_limit:
        return
    processes = [(size, process) for size, process in processes if _is_the_hubs(process)]
    if sum(size for size, _ in processes) <= spawner.mem_limit:
        return
    _, largest = max(processes, key=lambda each: each[0])
    # JupyterLab shows 140 characters of a message.
    message = (
        f"{time.time()}\nYou went over your {spawner.mem_limit / 2**30:.2g} GB of memory, so your "
        "largest kernel or program was stopped. Shut down kernels, or use smaller arrays."
    )
    largest.kill()
    spawner.log.warning("%s went over the memory limit.", spawner.user.name)
    write_whole(message_file(spawner.layout.exchange, spawner.user.name), message.encode())


def _is_the_hubs(process: psutil.Process) -> bool:
    """An account that was there before the hub may have other work on the machine."""
    try:
        return "JUPYTERHUB_USER" in process.environ()
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
