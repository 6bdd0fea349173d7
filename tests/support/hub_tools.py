"""A real hub on loopback, whose accounts and files all belong to this run of the tests."""

import contextlib
import csv
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import requests

from autograde.course.lessons.catalogue import CHECKOUT
from autograde.hub.layout import Layout

LESSON, SECOND = "01_entropy", "02_decision_trees"
TEXTCAT = [sys.executable, "-P", "-c", "from autograde.cli import main; main()"]
PATIENCE = 900  # seconds; only so that a fault can't hang the tests for ever


def free_ports():
    """The first of four in a row, below the range that the system hands out."""
    while True:
        first = 20000 + secrets.randbelow(10000)
        with contextlib.suppress(OSError):
            for port in range(first, first + 4):
                socket.create_server(("127.0.0.1", port)).close()
            return first


class Hub:
    def __init__(self, folder):
        folder.chmod(0o755)
        self.folder, self.prefix = folder, f"tctest{secrets.token_hex(3)}"
        self.layout, self.port, self.process = Layout(folder / self.prefix), free_ports(), None
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "hub.log"
        self.desk = f"{self.url}/services/textcat/desk"
        self.teacher, self.student, self.classmate = map(self.login, ("teacher", "s01", "s02"))
        self.assistant, self.joiner = self.login("assistant"), self.login("joiner")
        self.students = [self.login(f"s{number:02}") for number in range(1, 32)]
        # The hub refuses a checkout that students can read, and the real one is not ours to close.
        self.checkout = folder / "checkout"
        self.checkout.mkdir(mode=0o700)
        for part in ("autograde", "textcat_utils", "solutions"):
            shutil.copytree(CHECKOUT / part, self.checkout / part)
        for name in ("LICENSE", "pyproject.toml"):
            shutil.copy(CHECKOUT / name, self.checkout)
        self.variables = os.environ | {"PYTHONPATH": str(self.checkout), "COLUMNS": "200"}
        # The pins for what the browser drives. Not all of them suit an older system Python.
        pins = (CHECKOUT / "constraints.txt").read_text().splitlines()
        front_end = [pin for pin in pins if pin.startswith(("ipy", "jupyter", "nb", "notebook"))]
        (folder / "pins.txt").write_text("\n".join(front_end))
        self.variables["PIP_CONSTRAINT"] = str(folder / "pins.txt")

    def login(self, name):
        return f"{self.prefix}-{name}"

    def accounts(self):
        return sorted(e.pw_name for e in pwd.getpwall() if e.pw_name.startswith(self.prefix))

    def roster(self, students, instructors=None):
        rows = ["Login,First name,Last name,Role"]
        instructors = instructors or [self.teacher, self.assistant]
        rows += [f"{login},Simulated,Teacher,instructor" for login in instructors]
        rows += [f"{login},Simulated,Student {login[-2:]}," for login in students]
        (path := self.folder / "roster.csv").write_text("\n".join(rows))
        return path

    def command(self, *options, course=None):
        course = course or self.layout.course
        return [*TEXTCAT, "hub", *map(str, [course, "--port", self.port, *options])]

    def refusal(self, *options, course=None, answer="", **variables):
        """All that `textcat hub` says where it must not start."""
        done = subprocess.run(
            self.command(*options, course=course),
            env=self.variables | variables,
            input=answer,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout + done.stderr

    def change_roster(self, roster):
        command = self.command("--roster", roster, "--yes")
        done = subprocess.run(command, env=self.variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not condition():
            assert self.process.poll() is None and time.monotonic() < give_up
            time.sleep(0.5)

    def has_server(self, login):
        children = psutil.Process(self.process.pid).children()
        with contextlib.suppress(psutil.NoSuchProcess):
            return any(child.username() == login for child in children)
        return True

    def start(self, *options):
        """Start it as a script's background job is started, which ignores Ctrl-C."""
        self.launch(self.command(*options), on_interrupt=signal.SIG_IGN)

    def launch(self, command, cwd=None, on_interrupt=signal.SIG_DFL):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                env=self.variables,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                preexec_fn=lambda: signal.signal(signal.SIGINT, on_interrupt),
            )
        give_up = time.monotonic() + PATIENCE
        while "JupyterHub is now running" not in (said := self.log.read_text()):
            assert self.process.poll() is None and time.monotonic() < give_up, said
            time.sleep(0.5)

    def stop(self):
        if self.process and self.process.poll() is None:
            family = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(120)
            self.process.kill()
            for process in psutil.wait_procs(family, timeout=10)[1]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()

    def remove(self):
        self.stop()
        for login in self.accounts():
            subprocess.run(["/usr/sbin/userdel", "--force", login], check=False)
        shutil.rmtree(self.folder)
        assert self.accounts() == []

    def passwords(self):
        return dict(list(csv.reader(self.layout.passwords.read_text().splitlines()))[1:])

    def session(self, login, password=None):
        """Logged in as a browser would be, or None if the hub refuses."""
        session = requests.Session()
        session.trust_env = False
        session.get(f"{self.url}/hub/login")
        form = {"username": login, "password": password or self.passwords()[login]}
        form["_xsrf"] = session.cookies["_xsrf"]
        answer = session.post(f"{self.url}/hub/login", data=form, allow_redirects=False)
        return session if answer.status_code == 302 else None

    def open_desk(self, session):
        return session.get(self.desk)

    def popen_as(self, login, *command, **options):
        """With the rights and the settings of that account's server."""
        entry = pwd.getpwnam(login)
        variables = {
            "HOME": entry.pw_dir,
            "PATH": self.layout.search_path,
            "JUPYTER_CONFIG_PATH": str(self.layout.student_config),
        }
        return subprocess.Popen(
            [*map(str, command)],
            user=entry.pw_uid,
            group=entry.pw_gid,
            extra_groups=os.getgrouplist(login, entry.pw_gid),
            cwd=entry.pw_dir,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run_as(self, login, *command, check=True):
        process = self.popen_as(login, *command, stdin=subprocess.DEVNULL)
        said = process.communicate(timeout=PATIENCE)[0]
        assert (process.returncode == 0) == check, said
        return said

    def as_grader(self, program, *arguments):
        return self.run_as(self.layout.account, self.layout.grader / "bin" / program, *arguments)

    def home(self, login):
        return Path(pwd.getpwnam(login).pw_dir)
