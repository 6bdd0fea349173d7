"""Usage: LESSON LOGIN...  Each account fetches and edits the lesson, and all submit at one moment.

It calls what the Fetch and Submit buttons call. Forking saves loading nbgrader thirty times.
"""

import multiprocessing
import os
import pwd
import sys
from pathlib import Path

from nbgrader.server_extensions.assignment_list.handlers import AssignmentList


def hand_in(login, lesson, everyone):
    account = pwd.getpwnam(login)
    os.initgroups(login, account.pw_gid)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    os.environ["HOME"] = account.pw_dir
    os.chdir(account.pw_dir)
    buttons = AssignmentList()
    buttons.root_dir = account.pw_dir
    assert buttons.fetch_assignment("textcat", lesson)["success"]
    path = Path(lesson, f"{lesson}.ipynb")
    path.write_text(path.read_text("utf-8").replace("YOUR ANSWER HERE", f"By {login}."), "utf-8")
    everyone.wait()
    assert buttons.submit_assignment("textcat", lesson)["success"]


if __name__ == "__main__":
    lesson, *logins = sys.argv[1:]
    forks = multiprocessing.get_context("fork")
    everyone = forks.Barrier(len(logins), timeout=600)
    students = [forks.Process(target=hand_in, args=(name, lesson, everyone)) for name in logins]
    for student in students:
        student.start()
    for student in students:
        student.join()
    sys.exit(any(student.exitcode for student in students))
