"""Names that Windows takes for devices. `make test-windows` tries them under Wine."""

from types import SimpleNamespace

from author_tools import fails
from class_tools import run
from lms_tools import attempt, collect, work, zipped


def test_no_student_gets_one_and_a_file_keeps_one_only_where_it_can(empty_course, monkeypatch):
    upload = zipped({"a.ipynb": b"{}", "Aux.py": b"", "console.py": b""})
    collect(empty_course, {attempt(who, "01-10", "w.zip"): upload for who in ("con.li", "connor")})
    found = work(empty_course)
    assert found.keys() == {"_con.li", "connor"} and "w/Aux.py" in found["connor"]
    windows = SimpleNamespace(platform="win32")
    monkeypatch.setattr("autograde.lms.uploads.sys", windows)
    collect(empty_course, {attempt("NUL", "01-10", "w.zip"): upload})
    assert work(empty_course)["_nul"].keys() == {"w/a.ipynb", "w/_Aux.py", "w/console.py"}


def test_nor_does_a_lesson(empty_course):
    assert "Try 'aux_lesson'" in fails("new", empty_course.root, "aux")


def test_a_name_outside_the_code_page_is_still_printed(tmp_path):
    command = "textcat", "kit", tmp_path / "李", "--lesson", "1"
    assert r"\u674e" in run("env", "PYTHONIOENCODING=cp1252", *command).stdout
