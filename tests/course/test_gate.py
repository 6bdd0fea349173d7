"""Nothing that is withheld reaches students, and an honest lesson is not refused."""

import base64
import io
import json
import os
import random
import shutil
import zipfile

import nbformat
import pytest
from author_tools import (
    editing,
    fails,
    labelled,
    released,
    solution,
    succeeds,
    textcat,
    write_master,
)
from class_tools import LESSON, cell, configured, run, solved
from leak_tools import (
    ANSWER,
    HIDDEN,
    MODEL,
    PACKED_AS,
    PICTURE,
    RIVERS,
    SAVED_AS,
    SOLUTION,
    as_pdf,
    write_rivers,
)
from lms_tools import files_in, zipped
from nbformat.v4 import new_code_cell, new_markdown_cell
from quiz_tools import killed_at

from autograde.actions.releasing import release_lesson
from autograde.common.errors import CourseError
from autograde.course.gate.outward import Gate
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.catalogue import EXERCISES, PACKAGE

SEEDS = range(int(os.environ.get("TEXTCAT_LEAKS", 24)))


@pytest.fixture
def course(empty_course):
    write_rivers(empty_course)
    succeeds("build", empty_course.root)
    return empty_course


def beside(course, name, content):
    path = course.path("source", ".", RIVERS) / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def refusal(course):
    return fails("build", course.root, "--lesson", RIVERS)


def pieces(course):
    """Return each text that is withheld, with words that only it has."""
    other = cell(json.loads(course.master_path(LESSON).read_bytes()), "information_gain-answer")
    other = "".join(other["source"]).split("SOLUTION\n")[1].rpartition("\n")[0]
    return [
        (SOLUTION, "cross_section"),
        (HIDDEN, "2233"),
        (MODEL, "overstates"),
        (course.secret, course.secret),
        (other, max(other.split("\n"), key=len).strip()),
    ]


def everything_for_students(course, folder):
    """Try every way out. Return each file that is then there, with the zips opened."""
    textcat(
        "kit",
        folder / "kit",
        "--course",
        course.root,
        "--lesson",
        RIVERS,
        "--colab",
        "http://127.0.0.1:1",
    )
    found = {}
    for settings in ("", f"c.Exchange.root = {str(folder / 'exchange')!r}"):
        (folder / "exchange").mkdir(exist_ok=True)
        try:
            release_lesson(configured(course, settings), RIVERS, found.__setitem__)
        except CourseError as error:
            assert str(course.root) in str(error)
    for home in (folder / "kit", folder / "exchange", course.root / "release"):
        found |= {f"{home.name}/{name}": data for name, data in files_in(home).items()}
    for name in [name for name in found if name.endswith(f"{RIVERS}.zip")]:
        with zipfile.ZipFile(io.BytesIO(found[name])) as archive:
            found |= {f"{name}/{inner}": archive.read(inner) for inner in archive.namelist()}
    return {name: data for name, data in found.items() if RIVERS in name}


def plant(course, rng, text, own):
    """Let `text` slip somewhere. Return the file that holds it, unless that is a notebook."""
    place = rng.choice(["source", "source", "release", "saved", "cell", "metadata", "output"])
    if place in ("source", "release") or (place == "cell" and not own):
        name = rng.choice(sorted(SAVED_AS))
        content = SAVED_AS[name](text)
        for end in rng.choices(sorted(PACKED_AS), k=rng.randrange(3)):
            name, content = name + end, PACKED_AS[end](name, content)
        path = course.path("release" if place == "release" else "source", ".", RIVERS) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return content
    step = "release" if place == "saved" else "source"
    with editing(course.path(step, ".", RIVERS) / f"{RIVERS}.ipynb") as notebook:
        if place == "saved":
            notebook.cells[1].source = text
        elif place == "cell":
            notebook.cells.insert(rng.randrange(5), new_markdown_cell(f"To do:\n\n{text}"))
        elif place == "output":
            notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text=text)]
        else:
            holder = rng.choice([notebook, *notebook.cells])
            holder.metadata[rng.choice(["widgets", "jupytext", "notes"])] = {"state": {"x": text}}
    return None


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_no_planted_piece_reaches_any_output(course, tmp_path, seed):
    rng, withheld = random.Random(seed), pieces(course)
    text, mark = rng.choice(withheld)
    planted = plant(course, rng, text, own=(text, mark) != withheld[-1])
    outputs = everything_for_students(course, tmp_path)
    assert f"release/{RIVERS}/{RIVERS}.ipynb" in outputs
    for name, content in outputs.items():
        assert content != planted and mark.encode() not in content, name


def test_an_answer_in_a_notebooks_metadata_is_refused_with_the_cause(course):
    with editing(course.master_path(RIVERS)) as master:
        master.metadata["notes"] = SOLUTION
    assert f"The metadata of {course.master_path(RIVERS)} holds" in refusal(course)


@pytest.mark.parametrize("name", SAVED_AS)
def test_each_piece_is_found_in_each_kind_of_file(course, name):
    gate, rng = Gate(course, course.catalogue().find(RIVERS)), random.Random(name)
    gate.check_files({name: SAVED_AS[name]("An honest text.\nwidth = 3")}, course.root / "source")
    for text, _ in pieces(course):
        file, content = name, SAVED_AS[name](text)
        for end in rng.sample(sorted(PACKED_AS), 3):
            with pytest.raises(CourseError, match="which holds the"):
                gate.check_files({file: content}, course.path("source", ".", RIVERS))
            file, content = file + end, PACKED_AS[end](file, content)


@pytest.mark.parametrize(
    "name, content, why",
    [
        ("old.7z", b"7z\xbc\xaf\x27\x1c" + bytes(40), "can't be checked"),
        ("cut.gz", PACKED_AS[".gz"]("", bytes(range(256)) * 9)[:60], "damaged"),
        ("Solutions (scan).png", PICTURE, "going by its name"),
        ("solutions.pdf", as_pdf("A scan."), "going by its name"),
        (
            "my_solution.py",
            b"def discharge(w, d, s):\n    return w * s * np.mean(d)",
            "its functions",
        ),
        ("module.py", (EXERCISES / f"{LESSON}.py").read_bytes(), "holds"),
        ("copy.py", (PACKAGE / "reference" / "information.py").read_bytes(), LESSON),
        ("part.py", "\n".join(SOLUTION.split("\n")[1:]).encode(), "the answer of 'answer'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_a_remedy_that_works(course, name, content, why):
    path = beside(course, name, content)
    said = refusal(course)
    assert str(path) in said and why in said and "Move it out" in said
    assert not (course.path("release", ".", RIVERS) / name).exists()
    configured(course, said[said.index("c.TextcatCourse") :].partition(" to nbgrader_config")[0])
    succeeds("build", course.root)
    assert (course.path("release", ".", RIVERS) / name).read_bytes() == content


def test_the_secret_and_a_repository_can_not_be_allowed(course):
    path = beside(course, "a.txt", course.secret.encode())
    configured(course, 'c.TextcatCourse.may_hold_answers = ["rivers/a.txt"]')
    assert "the course's secret" in refusal(course)
    path.unlink()
    beside(course, ".git/HEAD", b"ref: refs/heads/main")
    assert "holds a repository" in refusal(course)


def test_short_answers_are_found_with_what_they_answer(empty_course):
    cells = [
        labelled("answer", "a", solution("def double(x):", "return 2 * x")),
        labelled("answer", "b", solution("", "number_of_rivers = 7")),
        labelled("test", "t", "assert double(number_of_rivers) == 14", 1),
    ]
    write_master(empty_course, RIVERS, cells)
    for text in (b"def double(x):\n  return 2*x", b"number_of_rivers=7"):
        beside(empty_course, "mine.py", text)
        assert "the answer of" in refusal(empty_course)
    beside(empty_course, "mine.py", b"def twice(x):\n    return 2 * x\n")
    succeeds("build", empty_course.root)


@pytest.mark.parametrize(
    "number, old, new, why",
    [
        (2, "### BEGIN HIDDEN TESTS\n", "", "has no BEGIN line"),
        (
            1,
            "    return",
            "    ### END SOLUTION\n    x = 1\n    ### END SOLUTION\n    return",
            "no BEGIN",
        ),
        (2, "HIDDEN TESTS", "HIDDEN TEST", "hides nothing"),
        (2, "HIDDEN TESTS", "hidden tests", "hides nothing"),
        (0, "# Rivers", "# Rivers\n**Model answer.** It is deep.", "this model answer"),
        (0, "# Rivers", f"# Rivers\n```\n{SOLUTION}\n```", "Remove the copy"),
    ],
)
def test_a_slip_in_the_master_is_refused(course, number, old, new, why):
    with editing(course.master_path(RIVERS)) as master:
        master.cells[number].source = master.cells[number].source.replace(old, new)
    said = refusal(course)
    assert why in said and f"cell {number + 1}" in said


@pytest.mark.parametrize("role", [None, "task"])
def test_an_answer_that_loses_its_label_is_refused_unless_it_is_made_read_only(course, role):
    with editing(course.master_path(RIVERS)) as master:
        master.cells[3].metadata = labelled(role, "why", "", 2).metadata if role else {}
    shutil.rmtree(course.cache)
    assert "this was an answer" in refusal(course)
    with editing(course.master_path(RIVERS)) as master:
        master.cells[3].metadata = labelled("locked", "why", "").metadata
    succeeds("build", course.root)
    assert released(course, RIVERS).cells[3].source == MODEL


def test_a_picture_stays_only_with_text_that_students_see(course):
    attached = {"image/png": base64.b64encode(PICTURE).decode()}
    with editing(course.master_path(RIVERS)) as master:
        master.cells[3].source = (
            "![](attachment:the%20task.png)\n=== BEGIN SOLUTION ===\n"
            "![](attachment:worked.png) ![](drawn.png)\n=== END SOLUTION ==="
        )
        master.cells[3].attachments = {
            "the task.png": {"image/png": "AAAA"},
            "worked.png": attached,
        }
    succeeds("build", course.root)
    assert list(released(course, RIVERS).cells[3].attachments) == ["the task.png"]
    path = beside(course, "figure.png", PICTURE)
    assert "a picture from the model answer" in refusal(course)
    path.unlink()
    beside(course, "drawn.png", PICTURE + b"\0")
    assert "only the model answer of 'why' in rivers shows" in refusal(course)


def test_an_honest_lesson_is_not_refused(course):
    draft = ANSWER.replace("width * mean", "width + mean").replace("    ### BEGIN SOLUTION\n", "")
    with editing(course.master_path(RIVERS)) as master:
        master.cells[1:1] = [
            new_markdown_cell("End with `return cross_section * speed`. Model answers follow."),
            new_markdown_cell("Friction with the bed slows the lowest water."),
            new_code_cell(draft.replace("    ### END SOLUTION", "").replace("discharge", "draft")),
        ]
    beside(
        course,
        "helpers.py",
        b"import numpy as np\ndef mean(depths):\n    return sum(depths) / len(depths)\n",
    )
    beside(course, "solutions.csv", b"salt,grams\nbrine,35\n")
    beside(course, "map.png", PICTURE)
    beside(course, "guide.pdf", as_pdf("Measure the width first."))
    beside(course, "genes.txt", b"ACGT" * 5000)
    beside(
        course,
        "data.zip",
        zipped(
            {
                "reuters": next(
                    (PACKAGE.parent / "textcat_utils" / "data").glob("reuters*")
                ).read_bytes()
            }
        ),
    )
    assert "Students also get" in succeeds("build", course.root)


def test_what_is_too_large_is_refused_without_being_read(course, monkeypatch):
    with beside(course, "huge.bin", b"").open("wb") as file:
        file.truncate(2**40)
    assert "more than 50 MB" in refusal(course)
    succeeds("grade", course.root)
    (course.path("source", ".", RIVERS) / "huge.bin").unlink()
    monkeypatch.setattr("autograde.course.gate.contents.MAX_UNPACKED_MB", 1)
    beside(course, "bomb.zip", zipped({"a": bytes(2**21)}))
    assert "unpacks to more than 1 MB" in refusal(course)


def test_a_changed_release_is_built_again_and_the_change_is_kept(course):
    path = course.path("release", ".", RIVERS) / f"{RIVERS}.ipynb"
    blank = path.read_bytes()
    shutil.copy(course.master_path(RIVERS), path)
    assert "stale" in fails("build", course.root, "--check")
    assert "had been changed" in succeeds("build", course.root)
    [kept] = (course.root / "superseded").rglob(path.name)
    assert path.read_bytes() == blank and b"cross_section" in kept.read_bytes()


def test_a_broken_lesson_keeps_its_release_only_if_that_is_safe(course):
    beside(course, "mine.py", SOLUTION.encode())
    refusal(course)
    release = course.path("release", ".", RIVERS)
    assert list(files_in(release)) == [f"{RIVERS}.ipynb"]
    (release / "mine.py").write_text(SOLUTION)  # as an earlier release left it
    assert "was not safe to hand out" in refusal(course) and not release.exists()


@pytest.mark.slow
def test_a_build_that_is_killed_at_any_point_never_passes_for_a_whole_one(course):
    # Then a build needs no sandbox, which a forked process can't share.
    course = configured(course, f"c.TextcatCourse.leave_to_nbgrader = [{RIVERS!r}]")
    step, died = 0, True
    while died:
        step += 1
        beside(course, "data.txt", b"%d" % step)
        died = killed_at(step, lambda: list(build_lessons(course, course.lessons([RIVERS]))))
        [built] = build_lessons(course, course.lessons([RIVERS]))
        assert built.files == files_in(course.path("release", ".", RIVERS))
        assert built.files["data.txt"] == b"%d" % step and f"{RIVERS}.ipynb" in built.files
    assert step > 3


def test_a_kit_drops_what_its_lesson_no_longer_has_and_refuses_answers_saved_in_it(
    course, tmp_path
):
    command = "kit", tmp_path / "kit", "--course", course.root
    data = beside(course, "old.txt", b"1")
    succeeds(*command)
    data.unlink()
    succeeds(*command, "--lesson", RIVERS)
    assert not list((tmp_path / "kit").rglob("old.txt"))
    tried = tmp_path / "kit" / "notebooks" / LESSON / f"{LESSON}.ipynb"
    tried.write_text(json.dumps(solved()))
    assert str(tried) in fails(*command, "--lesson", RIVERS)


@pytest.mark.slow
def test_nbgraders_own_commands_pass_the_gate_too(course, tmp_path):
    (exchange := tmp_path / "exchange").mkdir()
    configured(course, f"c.Exchange.root = {str(exchange)!r}")
    shutil.copy(course.master_path(RIVERS), course.path("release", ".", RIVERS))
    run("nbgrader", "release_assignment", RIVERS, cwd=course.root)
    [sent] = files_in(exchange).values()
    assert b"YOUR CODE HERE" in sent and b"cross_section" not in sent
    beside(course, "mine.py", SOLUTION.encode())
    for command in ("release_assignment", "generate_assignment"):
        done = run("nbgrader", command, RIVERS, "--force", cwd=course.root, check=False)
        assert done.returncode and "mine.py" in done.stderr
    assert not [*exchange.rglob("mine.py"), *(course.root / "release").rglob("mine.py")]


def test_another_kind_of_exchange_keeps_its_own_release(course, tmp_path, monkeypatch):
    theirs = "nbgrader.exchange.default.ExchangeReleaseAssignment"
    (tmp_path / "nbgrader_config.py").write_text(
        f"c.ExchangeFactory.release_assignment = {theirs!r}"
    )
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    assert configured(course).config.ExchangeFactory.release_assignment == theirs
