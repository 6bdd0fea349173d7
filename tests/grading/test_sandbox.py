"""The sandbox's guards, tried on files, servers and processes that each test sets up itself."""

import contextlib
import json
import os
import socket
import subprocess
import sys

import psutil
import pytest
from class_tools import FULL, as_bytes, code, solved
from environments import pretend_landlock
from grading_cases import (
    BARE_EXCEPT,
    FORKS,
    NAME,
    NATURAL_LOG,
    WITHOUT_ENTROPY,
    entropy_doing,
    once,
    with_scratch,
)
from lesson_tools import key_of

from autograde.common.files import PACKAGE
from autograde.common.reasons import in_words
from autograde.grading.intake.rebuild import Cell
from autograde.grading.limits import TextcatLimits
from autograde.grading.notebook_run import NotebookRun
from autograde.grading.sandbox.launch import make_launcher, make_launchers
from autograde.grading.sandbox.plain import PlainLauncher
from autograde.grading.submission import grade_submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")


# Landlock 1 came with Linux 5.13. Later ones add truncation (3), devices (5) and signals (6).
OLDER = [pytest.param(version, marks=pytest.mark.slow) for version in (1, 3)]


@pytest.fixture(scope="module", params=["this kernel's", *OLDER])
def launcher(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if isinstance(request.param, int):
            pretend_landlock(request.param, tmp_path_factory.mktemp("site"), patch)
        patch.setenv("HUB_TOKEN_OF_THIS_TEST", "secret")
        launcher = make_launcher(TextcatLimits(disk_mb=10))
    with contextlib.closing(launcher):
        if launcher.unconfined:
            pytest.skip(f"this system can't confine: {launcher.unconfined}")
        yield launcher


def run_cell(launcher, source):
    cell = Cell(source, is_code=True)
    with contextlib.closing(NotebookRun(launcher, [cell], {}, render=False)) as run:
        run.start()
    return run.cells[cell]


def printed(launcher, source):
    ran = run_cell(launcher, source)
    assert (ran.error, ran.left_out, ran.stopped) == (None, [], "")
    return "".join(output["text"] for output in ran.outputs).strip()


def refused(launcher, source):
    errors = run_cell(launcher, f"import os, socket\n{source}").left_out
    return [name for name, _ in errors] == ["PermissionError"]


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path, 'a').write('changed')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.open(path, 3 | os.O_TRUNC)",
        "os.remove(path)",
        "os.rename(path, path + '2')",
        "os.chown(path, 1, 1)",
        "os.listdir(os.path.dirname(path))",
        "open(path + '-new', 'w')",
        "os.symlink(path, 'link'); open('link').read()",
    ],
)
def test_a_gradebook_is_out_of_reach(launcher, tmp_path, attempt):
    gradebook = tmp_path / "gradebook.db"
    gradebook.write_text("marks")
    assert refused(launcher, f"path = {str(gradebook)!r}\n{attempt}")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("gradebook.db", "marks")]


def test_modes_and_times_stay_as_they_were(launcher, tmp_path):
    before = tmp_path.stat()
    printed(
        launcher, f"import os\nos.chmod({str(tmp_path)!r}, 0)\nos.utime({str(tmp_path)!r}, (0, 0))"
    )
    assert tmp_path.stat() == before


def test_a_program_that_it_starts_is_confined_too(launcher, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    assert "Permission denied" in printed(launcher, f"!cat {tmp_path / 'secret'}")


def test_the_references_are_unreadable_and_the_environment_read_only(launcher):
    reference = PACKAGE / "reference" / "information.py"
    assert reference.is_file() and refused(launcher, f"open({str(reference)!r})")
    assert refused(launcher, f"open({pytest.__file__!r}, 'r+')")
    assert printed(launcher, f"print(bool(open({pytest.__file__!r}).read()))") == "True"


def test_a_course_inside_the_environment_is_still_hidden(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    (packages / "course").mkdir(parents=True)
    for name in ("course/secret", "library.py"):
        (packages / name).write_text("content")
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    with contextlib.closing(make_launcher(TextcatLimits(), [packages / "course"])) as launcher:
        assert (
            printed(launcher, f"print(open({str(packages / 'library.py')!r}).read())") == "content"
        )
        assert refused(launcher, f"open({str(packages / 'course' / 'secret')!r})")


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_there_is_no_network(launcher, tmp_path, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else str(tmp_path / "s"))
        if kind == "SOCK_STREAM":
            server.listen()
        address = server.getsockname()
        assert refused(
            launcher, f"socket.socket(socket.{family}, socket.{kind}).connect({address!r})"
        )


def test_other_processes_are_out_of_reach(launcher):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as ours:
        assert refused(launcher, f"os.kill({ours.pid}, 9)")
        assert refused(launcher, f"open('/proc/{ours.pid}/environ').read()")
        assert refused(launcher, f"import resource\nresource.prlimit({ours.pid}, 0, (1, 1))")
        assert ours.poll() is None
        ours.communicate(b"\n")


def test_the_environment_is_clean_and_holds_no_answer(launcher):
    assert "HUB_TOKEN" not in printed(launcher, "import os\nprint(list(os.environ))")
    homes = "{getattr(f, '__module__', '') for f in gc.get_objects() if type(f) is type(lambda: 0)}"
    modules = printed(
        launcher, f"import gc\ngc.unfreeze()\nprint([m for m in {homes} if 'autograde' in str(m)])"
    )
    assert "autograde.grading.sandbox.runner" in modules
    assert not any(part in modules for part in ("reference", "exercises", "judge", "grading.key"))


def test_one_submission_leaves_nothing_for_the_next(launcher):
    leave = "import os, time, numpy\nnumpy.left = 1\nos.makedirs('a/b', 0o500)\nopen('c', 'w')\n"
    printed(
        launcher, leave + "if not os.fork():\n    try: os.setsid()\n    finally: time.sleep(60)"
    )
    assert psutil.Process(launcher._greeting["pid"]).children(recursive=True) == []
    assert (
        printed(launcher, "import os, numpy\nprint(os.listdir(), hasattr(numpy, 'left'))")
        == "[] False"
    )


def test_one_worker_is_not_charged_for_the_processes_of_another():
    launchers = make_launchers(2, TextcatLimits())
    with contextlib.closing(launchers[0]), contextlib.closing(launchers[1]):
        runs = [NotebookRun(each, [Cell("1", True)], {}, render=False) for each in launchers]
        assert [len(session.child.processes()) for session in [r.start() for r in runs]] == [1, 1]
        for run in runs:
            run.close()


def test_deleted_files_count_as_disk(launcher):
    hoard = "import tempfile, time\nkept = [tempfile.TemporaryFile() for _ in range(4)]\n"
    ran = run_cell(launcher, hoard + "for file in kept: file.write(bytes(2**22)); time.sleep(0.2)")
    assert "10 MB to disk" in ran.stopped


def test_honest_code_can_use_files_threads_and_parallel_estimators(launcher):
    source = (
        "import shutil, tempfile\nfrom concurrent.futures import ThreadPoolExecutor\n"
        "from sklearn.ensemble import BaggingClassifier\n"
        "open('a', 'w').write('text'); shutil.copy('a', tempfile.mkdtemp())\n"
        "BaggingClassifier(n_jobs=2).fit([[0], [1]], [0, 1])\n"
        "print(sum(ThreadPoolExecutor(2).map(abs, [-1, -2])))"
    )
    assert printed(launcher, source).endswith("3")


def grade(launcher, notebook, **options):
    return grade_submission(key_of("01_entropy"), {NAME: as_bytes(notebook)}, launcher, **options)


def total(graded):
    return sum(exercise.score for exercise in graded.result.exercises)


def test_a_submission_past_its_total_time_goes_to_review(launcher, monkeypatch):
    monkeypatch.setattr(launcher, "limits", TextcatLimits(submission_seconds=2))
    result = grade(launcher, entropy_doing("time.sleep(3)")).result
    assert in_words(result.reasons) == (
        "The notebook ran for more than 2 seconds in all. "
        "To allow that, raise c.TextcatLimits.submission_seconds."
    )


def test_a_limit_that_the_watchdog_misses_is_still_charged_to_its_cause(launcher, monkeypatch):
    monkeypatch.setattr("autograde.grading.sandbox.session.WATCH_SECONDS", 600)
    assert total(grade(launcher, entropy_doing(once(FORKS)))) == WITHOUT_ENTROPY


def test_a_process_pool_goes_to_review(launcher):
    result = grade(
        launcher, entropy_doing("import multiprocessing", "multiprocessing.Pool(2)")
    ).result
    assert result.reasons[0].code == "process_pool"


@pytest.mark.parametrize("junk", ["b'not json\\n'", "b'[1, 2]\\n' * 50", "b'x' * 20_000_000"])
def test_junk_on_the_channel_costs_only_its_own_statement(launcher, junk):
    scratch = "runner = get_ipython().before_statement.__closure__\n"
    scratch += "[out] = [c.cell_contents.replies for c in runner if 'Runner' in str(c)]\n"
    assert total(grade(launcher, with_scratch(scratch + f"out.write({junk}), out.flush()"))) == FULL


def test_no_result_quotes_a_case_that_the_code_printed_or_raised(launcher):
    graded = grade(launcher, entropy_doing("print(p)", "raise type(f'E{p}', (Exception,), {})(p)"))
    [entropy] = [exercise for exercise in graded.result.exercises if exercise.id == "entropy"]
    assert entropy.problem == "Your code raised an error."
    everything = graded.notebook.decode() + json.dumps(graded.result.to_json())
    hidden = [case for case in key_of("01_entropy").specs["entropy"].cases if case.hidden]
    assert hidden and not any(str(case.arguments["p"]) in everything for case in hidden)


def test_without_confinement_grading_works_and_says_so():
    notebook = solved(entropy=NATURAL_LOG)
    notebook["cells"].append(code(BARE_EXCEPT))
    graded = grade(PlainLauncher(TextcatLimits(cell_seconds=5)), notebook)
    assert total(graded) == WITHOUT_ENTROPY
    assert graded.result.unconfined == "only Linux can confine it"
