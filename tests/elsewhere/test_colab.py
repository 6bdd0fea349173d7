"""Each lesson alone in a folder, on Colab's Python and libraries. Needs micromamba."""

import pytest
from author_tools import succeeds
from class_tools import code, hand_in, make_course, marks_of, run
from colab_tools import colab_saved, from_kit, published
from lesson_tools import lesson_ids, run_in_kernel

from autograde.actions.grade import grade_course

pytestmark = pytest.mark.elsewhere
# From pip-freeze.txt in Google's repository googlecolab/backend-info.
PYTHON = "3.13"
LIBRARIES = (
    "ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jupyter_client==7.4.9 traitlets==5.7.1 "
    "matplotlib==3.10.0 numpy==2.1.3 pandas==2.2.3 scikit-learn==1.6.1 scipy==1.16.3"
)
AS_COLAB = "import sys, types\nsys.modules['google.colab'] = types.ModuleType('google.colab')"
MOVE_SLIDERS = """
import ipywidgets as w
for box in [each for each in w.Widget.widgets.values() if isinstance(each, w.VBox)]:
    slider, picture = box.children[0], box.children[-1]
    before = picture.value
    if hasattr(slider, "options"):
        slider.index = 0 if slider.index else 1
    else:
        slider.value = slider.min if slider.value != slider.min else slider.max
    print("Slider moved:", picture.value != before and picture.layout.display != "none")
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    home = tmp_path_factory.mktemp("colab") / "env"
    run("micromamba", "create", "-y", "-p", home, "-c", "conda-forge", f"python={PYTHON}", "pip")
    run(home / "bin" / "python", "-I", "-m", "pip", "install", *LIBRARIES.split())
    return home / "bin" / "python"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), lesson_ids())
    succeeds("new", course.root, "mine")
    return course


@pytest.fixture(scope="module")
def kit(course, tmp_path_factory):
    with published(folder := tmp_path_factory.mktemp("kit")) as address:
        succeeds("kit", folder, "--colab", address, "--course", course.root)
        yield folder


def on_colab(notebook, folder, python):
    notebook["cells"] = [code(AS_COLAB), *notebook["cells"], code(MOVE_SLIDERS)]
    return run_in_kernel(notebook, folder, python)


@pytest.mark.parametrize("lesson", [*lesson_ids(), "mine"])
def test_a_lesson_sets_itself_up_runs_and_earns_full_marks(lesson, course, kit, python, tmp_path):
    taken = course.catalogue().find(lesson)
    [master] = taken.masters
    ran = on_colab(from_kit(kit, lesson, master), tmp_path, python)
    assert ran.complaints == [] and "✗" not in ran.text
    questions = sum(exercise.concealed for exercise in taken.exercises.values())
    assert ran.text.count(": answered, in the right form.") == questions  # as they carry marks
    count = len(taken.exercises) - questions
    assert ran.text.count(": right.") == count and f"{count} of {count} exercises right" in ran.text
    pictures = sum("image/png" in output.get("data", {}) for output in ran.outputs)
    sliders = ran.text.count("Slider moved: True")
    print(f"\n{lesson}: {pictures} still figures, {sliders} with sliders", end=" ")
    assert "Slider moved: False" not in ran.text and (pictures or lesson == "mine")
    hand_in(course, "s", {f"Copy_of_{lesson}.ipynb": colab_saved(ran.cells[1:-1])}, lesson)
    grade_course(course, [lesson])
    mark = marks_of(course, lesson)["s"]
    assert (mark.status, mark.autograded[0]) == ("graded", mark.autograded[1])


def test_a_blank_lesson_waits_politely(course, kit, python, tmp_path):
    [master] = course.catalogue().find("01_entropy").masters
    ran = on_colab(from_kit(kit, master.name, master, solve=False), tmp_path, python)
    assert ran.complaints == [] and "Waiting for your answer" in ran.text
