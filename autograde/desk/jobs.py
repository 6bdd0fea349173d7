"""Long jobs. They run one after another in a process of their own, and each is a folder on disk."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

import psutil

from autograde.common.files import write_whole
from autograde.course.folder import PRIVATE

KEPT = 30


@dataclass
class Job:
    id: str
    kind: str
    lesson: str
    who: str
    options: dict[str, str]
    process: list[float]  # the id and start of the one that runs it
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    done: int = 0
    total: int = 0  # 0 where it is not known
    said: list[str] = field(default_factory=list)
    file: str = ""  # that it made, to download

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def at(self) -> datetime:
        return datetime.strptime(self.id, "%Y%m%d%H%M%S%f")

    def folder(self, root: Path) -> Path:
        return root / PRIVATE / "jobs" / self.id

    def save(self, root: Path) -> None:
        write_whole(self.folder(root) / "job.json", json.dumps(asdict(self)).encode(), flush=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        job = cls(**json.loads((folder / "job.json").read_bytes()))
        if job.active and _identity(int(job.process[0])) != job.process:
            job.state = "failed"
            job.said.append("It was cut off. What it had done is saved: start it again to finish.")
        return job


def plain_name(uploaded: str, otherwise: str) -> str:
    """Return a name under which an uploaded file can be stored on any system."""
    plain = "".join(c if c.isalnum() or c in " .-" else "_" for c in uploaded[-80:])
    return plain.strip(". ") or otherwise


def _identity(pid: int) -> list[float]:
    try:
        process = psutil.Process(pid)
        return [] if process.status() == psutil.STATUS_ZOMBIE else [pid, process.create_time()]
    except psutil.Error:
        return []


class Jobs:
    def __init__(self, root: Path) -> None:
        self.root, self._lock = root, threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None

    def latest(self) -> list[Job]:
        records = sorted((self.root / PRIVATE / "jobs").glob("*/job.json"), reverse=True)
        return [Job.load(record.parent) for record in records]

    def start(
        self,
        kind: str,
        lesson: str,
        who: str,
        options: Mapping[str, str] = {},
        uploads: Mapping[str, tuple[str, bytes]] = {},
    ) -> None:
        """An upload's place is passed on as the option of its name."""
        with self._lock:
            jobs, wanted = self.latest(), (kind, lesson, options)
            # One that is running already may have missed what this one is for.
            waiting = [(j.kind, j.lesson, j.options) for j in jobs if j.state == "waiting"]
            if wanted in waiting and not uploads:
                return
            for old in (job for job in jobs[KEPT:] if not job.active):
                shutil.rmtree(old.folder(self.root), ignore_errors=True)
            worker, id = self._process(), f"{datetime.now(UTC):%Y%m%d%H%M%S%f}"
            job = Job(id, kind, lesson, who, dict(options), _identity(worker.pid))
            for name, (file, content) in uploads.items():
                place = job.folder(self.root) / name / plain_name(file, name)
                write_whole(place, content)
                job.options[name] = str(place)
            job.save(self.root)
            assert worker.stdin
            worker.stdin.write(f"{id}\n".encode())
            worker.stdin.flush()

    def get_ready(self) -> None:
        with self._lock:
            self._process()

    def _process(self) -> "subprocess.Popen[bytes]":
        """Return the worker. It ends when the server does, once it has finished its jobs."""
        if self._worker is None or self._worker.poll() is not None:
            command = [sys.executable, "-P", "-m", "autograde.desk.tasks", os.fspath(self.root)]
            self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        return self._worker
