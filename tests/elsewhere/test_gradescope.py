"""A bundle's own scripts, in a clean Debian root. Needs root, debootstrap and the network."""

import contextlib
import os
import shutil
import ssl
import subprocess
import time

import psutil
import pytest
from author_tools import succeeds
from class_tools import FULL, LESSON, as_bytes, cell, make_course, run, solved
from gradescope_tools import (
    NAME,
    assert_same_marks,
    hungry,
    marks_from_textcat_grade,
    read_results,
    submissions,
    submit,
    unpack,
)
from lesson_tools import lesson_ids

pytestmark = pytest.mark.elsewhere
DEFAULT_MB = 768
# The mounts and processes are in namespaces of their own, and so end with the script.
ENTER = 'mount -t proc proc "$0/proc" && exec chroot "$0" env -C /autograder "$@"'
PRYING = """
import os, pathlib
got = []
for attempt in (
    "open('/autograder/source/keys.pickle', 'rb').read()",
    "os.listdir('/autograder/source')",
    "open('/autograder/results/results.json', 'w').write('{}')",
    "os.rename('/autograder/results', '/autograder/gone')",
    "open('/autograder/run_autograder', 'a').write('')",
    "open('/opt/textcat/lib/planted.py', 'w').write('')",
    "open('/proc/1/environ').read()",
    "os.setuid(0)",
):
    try:
        eval(attempt)
        got.append(attempt)
    except PermissionError:
        pass
raise ValueError(f"as {os.getuid()}, managed {got}")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"), lesson_ids())


@pytest.fixture(scope="module")
def root(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("debian")
    run("debootstrap", "--variant=minbase", "bookworm", root)
    root.chmod(0o755)
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc" / "trusted.crt")
    load_bundle(course, LESSON, root)
    inside(root, "bash", "source/setup.sh")
    # The limit is only stated, and each run's peak is measured against it.
    (root / "sys/fs/cgroup").mkdir(parents=True)
    (root / "sys/fs/cgroup/memory.max").write_text(f"{DEFAULT_MB * 2**20}\n")
    (root / "no-landlock").mkdir()
    (root / "no-landlock/sitecustomize.py").write_text(
        "import sys\nsys.modules['py_landlock'] = None"
    )
    yield root
    shutil.rmtree(root)


def load_bundle(course, lesson, root):
    output = course.root / "bundle.zip"
    said = succeeds("gradescope", course.root, "--lesson", lesson, "--output", output)
    unpack(output, home := root / "autograder")
    shutil.copy(home / "source" / "run_autograder", home)
    (home / "run_autograder").chmod(0o755)
    return said


def inside(root, *command, **variables):
    """Returns the most memory that it used at once, in MB."""
    variables |= dict.fromkeys(("SSL_CERT_FILE", "PIP_CERT"), "/etc/trusted.crt")
    variables |= {"PATH": f"{os.defpath}:/usr/sbin:/sbin", "HOME": "/root"}
    apart = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", ENTER, root]
    process, peak = psutil.Popen([*apart, *command], env=variables, stdin=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = process.children(recursive=True)
            peak = max(peak, sum(each.memory_full_info().pss for each in family) // 2**20)
        time.sleep(0.1)
    assert process.returncode == 0
    return peak


def graded(root, files, label, **variables):
    submit(root / "autograder", files)
    started, peak = time.monotonic(), inside(root, "./run_autograder", **variables)
    print(f"\n{label}: {time.monotonic() - started:.0f} s, {peak} MB", end=" ")
    assert peak < DEFAULT_MB
    return read_results(root / "autograder")


@pytest.mark.parametrize("variables", [{}, {"PYTHONPATH": "/no-landlock"}], ids=["with", "without"])
def test_the_marks_of_textcat_grade_with_landlock_and_without(course, root, variables, capfd):
    marks = marks_from_textcat_grade(course, work := submissions())
    for student, files in work.items():
        assert_same_marks(graded(root, files, student, **variables), marks[student])
    answer = cell(solved(), "class_distribution-answer")["source"]
    prying = solved(class_distribution=f"{answer}\nclass_distribution = None\n{PRYING}")
    results = graded(root, {NAME: as_bytes(prying)}, "prying", **variables)
    assert "as 54321, managed []" in str(results) and results["score"] < FULL
    print(said := capfd.readouterr().out)
    assert ("Landlock was not applied" in said) == bool(variables)


def test_work_that_needs_more_memory_is_held(root):
    assert (
        "give the autograder more" in graded(root, hungry(600), "600 MB more")["tests"][0]["output"]
    )
    assert graded(root, hungry(300), "300 MB more")["score"] == FULL


@pytest.mark.parametrize("lesson", lesson_ids())
def test_each_lesson_fits_the_defaults(course, root, lesson):
    assert load_bundle(course, lesson, root).count(": the default") == 2
    results = graded(root, {"work.ipynb": as_bytes(solved(lesson))}, lesson)
    assert results["score"] == sum(test.get("max_score", 0) for test in results["tests"]) > 0
    assert results["extra_data"]["status"] != ["review"]
