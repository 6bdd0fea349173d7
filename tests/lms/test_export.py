"""From each system's download, through real grading, to a sheet for its import."""

import codecs
import csv
import io
import re
import shutil

import pytest
from class_tools import FULL, LESSON, as_bytes, make_course, marks_of, solved
from lms_tools import attempt, collect, saved, table, textcat
from nbgrader.api import Gradebook

from autograde.actions.grade import grade_course
from autograde.common.errors import CourseError
from autograde.course.folder import open_course

MAX, KING, NUNEZ = 26, "23.5", "22.5"  # the written answers get 1.5, and Núñez is an hour late
NOTEBOOK = f"{LESSON}.ipynb"
WRITTEN = {"canvas": ("23.5", "23.5"), "moodle": (KING, NUNEZ), "blackboard": (KING, NUNEZ)}

# In each, King and Núñez have final marks, one Lee's written answers are unmarked, the other Lee
# handed in a PDF, and Ng nothing. One more student handed in work but is not in the sheet.
SHEETS = {
    "canvas": """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Lab 1: Entropy (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,26.00,(read only)
"King, Jr., Martin",11,007,mk,A,9.50,{},95.00
"Núñez, José",12,008,jn,A,EX,{},
"Lee, Sam",13,009,sl1,"B ""late"" group",,,
"Lee, Sam",14,010,sl2,=B1,0.00,3.00,0.00
"Ng, Jo",15,011,ng,B,,,
""",
    "moodle": """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Martin King, Jr.",mk@uni.example,Submitted,{},26.00,Yes,\
"Sunday, 1 March 2026, 9:00 AM",-,"<p>Two
lines</p>"
"Participant 12","José Núñez",jn@uni.example,Submitted,{},26.00,Yes,\
"Monday, 2 March 2026, 2:00 PM",-,
"Participant 13","Sam Lee",sl1@uni.example,Submitted,,26.00,Yes,-,-,
"Participant 14","Sam Lee",sl2@uni.example,Submitted,3.00,26.00,Yes,-,-,=B1
"Participant 15","Jo Ng",ng@uni.example,"No submission",,26.00,Yes,-,-,
""",
    "blackboard": """\
\ufeff"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 36 Score] |70",\
"01_entropy [Total Pts: 26 Score] |71"
"King, Jr.","Martin","mk","007","9.50",{}
"Núñez","José","JN","008","",{}
"Lee","Sam","sl1","009","","Needs Grading"
"Lee","Sam","sl2","010","=B1","3.00"
"Ng","Jo","ng","011","",""
""",
}
PEOPLE = [
    ("kingjrmartin", "Martin King, Jr.", 11, "mk", "01-09"),
    ("núñezjosé_LATE", "José Núñez", 12, "jn", "02-14"),
    ("leesam", "Sam Lee", 13, "sl1", "01-09"),
    ("leesam", "Sam Lee", 14, "sl2", "01-09"),
    ("gone", "=HYPERLINK(1) <b>", 16, "gone", "01-09"),
]


def download(system):
    files = {}
    for short, name, key, login, time in PEOPLE:
        path = {
            "canvas": f"{short}_{key}_9{key}_{NOTEBOOK}",
            "moodle": f"{name}_{key}_assignsubmission_file/{NOTEBOOK}",
            "blackboard": attempt(login, time, NOTEBOOK),
        }[system]
        files[path] = b"%PDF" if login == "sl2" else as_bytes(solved())
        if system == "blackboard":
            files[attempt(login, time)] = f"Name: {name} ({login})\n".encode()
    return files


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    blank = make_course(tmp_path_factory.mktemp("blank") / "course")
    with (blank.root / "nbgrader_config.py").open("a") as config:
        config.write(
            "from nbgrader.plugins import BasePlugin\n"
            "class MarkAnHour(BasePlugin):\n"
            "    def late_submission_penalty(self, student_id, score, seconds):\n"
            "        return seconds / 3600\n"
            "c.AssignLatePenalties.plugin_class = MarkAnHour\n"
        )
    with Gradebook(blank.directory.db_url) as book:
        book.update_or_create_assignment(LESSON, duedate="2026-03-02 12:00:00 UTC")
    made = {}
    for system in SHEETS:
        course = open_course(shutil.copytree(blank.root, tmp_path_factory.mktemp(system) / "c"))
        sheet = saved(course, SHEETS[system].format("", ""))
        collect(course, download(system), "--sheet", sheet, "--timezone", "Europe/Berlin")
        grade_course(course, jobs=1)
        marks = marks_of(course)
        assert (marks["mk"].max_score, marks["mk"].score) == (MAX, FULL)
        with Gradebook(course.directory.db_url) as book:
            for student in marks.keys() - {"sl1", "sl2"}:
                for number, cell in enumerate(marks[student].unmarked):
                    book.find_grade(cell, LESSON, LESSON, student).manual_score = (
                        0 if number else 1.5
                    )
            book.db.commit()
        made[system] = course
    return made


@pytest.fixture
def export(courses, tmp_path):
    def export(system, sheet, *options, course=None):
        course, output = course or courses[system], tmp_path / "upload.csv"
        options += ("--sheet", saved(course, sheet)) if sheet else ()
        said = textcat("export", course.root, "--to", system, "--output", output, *options)
        return output.read_bytes(), said

    return export


def blank(system):
    return SHEETS[system].format("", "")


def filled(system):
    return SHEETS[system].format(*WRITTEN[system])


def rows(content, separator=","):
    return table(content.decode("utf-8-sig"), separator)


@pytest.mark.parametrize("system", SHEETS)
def test_only_the_final_marks_differ_from_the_downloaded_sheet(export, system):
    content, said = export(system, blank(system))
    assert content == filled(system).encode()
    assert "Wrote 2 marks" in said
    assert f"sl1, {LESSON}: unmarked: " in said
    assert f"sl2, {LESSON}: {NOTEBOOK} is a PDF" in said
    assert f"ng, {LESSON}: nothing was handed in" in said
    assert (
        "match no row of the sheet:\n  " + ("hyperlink" if system == "moodle" else "gone") in said
    )


@pytest.mark.parametrize("system", SHEETS)
def test_collecting_again_leaves_nothing_to_grade(courses, system):
    assert "5 unchanged" in collect(courses[system], download(system))
    assert grade_course(courses[system]).graded == 0


@pytest.mark.parametrize("system", SHEETS)
def test_a_sheet_that_went_through_excel_gives_the_same_marks(export, system):
    header, *body = rows(blank(system).encode())
    body = [[cell.replace(".00", ",00").replace(".50", ",50") for cell in row] for row in body]
    header = [cell.upper() for cell in header]
    csv.writer(text := io.StringIO(), delimiter=";").writerows(
        [["Marks, spring"], [], header, *body[:3], [""] * len(header), *body[3:]]
    )
    content, said = export(system, text.getvalue().encode("utf-8-sig"))
    written = rows(content, ";" if system == "canvas" else ",")
    assert written[0] == header
    changed = [
        new for pair in zip(body, written[1:], strict=True) for old, new in zip(*pair) if old != new
    ]
    assert tuple(cell.replace(",", ".") for cell in changed) == WRITTEN[system]
    assert "Marks, spring" in said and "own spelling" in said


def test_blackboards_tab_separated_utf16_stays_so(export):
    def unicode_text(text):
        return text.lstrip("\ufeff").replace('",', '"\t').encode("utf-16")

    content, _ = export("blackboard", unicode_text(blank("blackboard")))
    assert content == unicode_text(filled("blackboard")) and content.startswith(codecs.BOM_UTF16)


def test_a_moodle_worksheet_in_another_language(export):
    sheet = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert\n"
        'Teilnehmer/in11,Martin King,mk@uni.example,Abgegeben,{},"26,00",-\n'
    )
    assert export("moodle", sheet.format(""))[0] == sheet.format(KING).encode()


def test_students_who_came_by_another_way_are_matched_by_login(export, courses):
    content, _ = export("canvas", blank("canvas"), course=courses["blackboard"])
    assert content.decode() == SHEETS["canvas"].format(KING, NUNEZ)


@pytest.mark.parametrize("system", SHEETS)
def test_without_its_own_sheet_an_lms_gets_nothing(export, tmp_path, system):
    with pytest.raises(CourseError, match="only in its own sheet. Download .* as --sheet"):
        export(system, None)
    assert not (tmp_path / "upload.csv").exists()


def test_an_output_that_is_the_download_is_filled_and_no_file_is_lost(export, courses, tmp_path):
    (tmp_path / "upload.csv").write_bytes(blank("canvas").encode())
    assert export("canvas", None)[0] == filled("canvas").encode()
    [kept] = (courses["canvas"].root / "superseded").glob("upload.*.csv")
    assert kept.read_bytes() == blank("canvas").encode()
    with pytest.raises(CourseError, match="only in its own sheet"):
        export("blackboard", None)
    with pytest.raises(CourseError, match="did not write it"):
        export("canvas", blank("canvas"))
    assert (tmp_path / "upload.csv").read_bytes() == filled("canvas").encode()


def test_a_canvas_sheet_that_is_not_canvass_own_is_not_filled_in_place(export, tmp_path):
    (tmp_path / "upload.csv").write_text(f"Student,ID,SIS Login ID,Section,{LESSON}\nK,11,,,\n")
    with pytest.raises(CourseError, match="only in its own sheet"):
        export("canvas", None)


def test_a_mark_that_canvas_would_drop_is_listed_and_not_written(export):
    content, said = export("canvas", SHEETS["canvas"].format("N/A", ""))
    assert content.decode() == SHEETS["canvas"].format("N/A", KING)
    assert f"download the sheet again:\n  mk, {LESSON}: {KING}" in said


@pytest.mark.parametrize("heading", ["Maximum Grade", "Maximum grade"])
def test_moodles_own_headings_draw_no_warning(export, heading):
    sheet = re.sub("Maximum [Gg]rade", heading, blank("moodle"))
    assert heading in sheet and "Check these headings" not in export("moodle", sheet)[1]


def test_excused_and_locked_marks_stay_and_replaced_ones_are_listed(export, tmp_path):
    content, said = export("canvas", SHEETS["canvas"].format("EX", "20"))
    assert content.decode() == SHEETS["canvas"].format("EX", KING)
    assert f"excused or locked:\n  mk, {LESSON}" in said and "20 becomes 23.5" in said
    (tmp_path / "upload.csv").unlink()
    locked = blank("moodle").replace("Yes", "No")
    assert export("moodle", locked)[0].decode() == locked


def test_columns_in_another_order_and_ids_with_decimals(export):
    sheet = "Entropy (7),Section,ID,Student\n{},A,11.0,King\n"
    assert export("canvas", sheet.format(""))[0].decode() == sheet.format(KING)


def test_a_column_with_another_name_and_other_points(export):
    sheet = "Student,ID,Section,Homework (7)\nPoints Possible,,,100\nKing,11,A,"
    content, _ = export("canvas", sheet, "--column", "homework", "--scale")
    assert content.decode() == sheet + "90.38"


@pytest.mark.parametrize(
    ("points", "other", "expected"),
    [
        ("Total Pts: 1,000 Score", "", "903.85"),
        ("Total Pts: up to 1,000 Score", "9.50", "903.85"),
        ("Total Pts: 1,000.5 Score", "", "904.3"),
        ("Total Pts: 26.125 Score", "9.50", "23.61"),
        ("Gesamtpunktzahl: 1.000 Punktzahl", "9,50", "903,85"),
        ("Gesamtpunktzahl: 52,5 Punktzahl", "9,50", "47,45"),
        ("Total des points : 1\u202f000 Score", "", "903.85"),
        ("Punkte: 1'000 Punktzahl", "", "903.85"),
        ("Total de puntos: 1.000 Porcentaje", "", "90.38"),
    ],
)
def test_blackboards_points_as_each_language_writes_them(export, points, other, expected):
    sheet = f'"Username","Quiz","Entropy [{points}] |71"\n"mk","{other}",""\n'
    assert rows(export("blackboard", sheet, "--scale")[0])[1] == ["mk", other, expected]


def test_canvas_points_with_a_thousands_mark(export):
    sheet = 'Student,ID,Section,Entropy (7)\nPoints Possible,,,"1,000.00"\nKing,11,A,'
    assert export("canvas", sheet, "--scale")[0].decode() == sheet + "903.85"


def test_a_column_whose_points_are_unknown_is_named_and_never_scaled(export):
    sheet = "Student,ID,Section,Entropy (7)\nKing,11,A,"
    assert f"assignment has it:\n  {LESSON}: out of 26" in export("canvas", sheet)[1]
    with pytest.raises(CourseError, match="doesn't say what 'Entropy .7.' is out of"):
        export("canvas", sheet, "--scale")


@pytest.mark.parametrize(
    ("system", "sheet", "message"),
    [
        ("canvas", blank("canvas").replace("26.00", "100"), "out of 100, but .* 26. Give --scale"),
        ("blackboard", blank("blackboard").replace("26 Score", "26 Percentage"), "out of 100"),
        ("blackboard", blank("blackboard").replace("26 Score", "1,000 Score"), "out of 1000"),
        ("blackboard", "Username,Entropy [Punkte: 1.000 Punktzahl]\nmk,\n", "thousands mark"),
        (
            "canvas",
            blank("canvas").replace("Lab 1: Entropy", "Entropy quiz"),
            "no column.*--column",
        ),
        ("canvas", blank("canvas").replace("Quiz", "Entropy"), "several columns"),
        ("canvas", "Student,ID,Section,Entropy (1)\nX,99,A,\n", "No student"),
        ("canvas", blank("moodle"), "no column is headed 'Student'"),
        ("moodle", blank("canvas"), "line 2.*not an identifier"),
        ("moodle", blank("moodle").replace("Participant ", "Participant 9"), "another assignment"),
        ("moodle", blank("moodle").replace("Maximum Grade", "Scale"), "graded on a scale"),
    ],
)
def test_a_sheet_that_does_not_fit_gets_a_message(export, tmp_path, system, sheet, message):
    with pytest.raises(CourseError, match=message):
        export(system, sheet)
    assert not (tmp_path / "upload.csv").exists()


def test_moodle_needs_its_worksheet_if_its_download_was_not_collected(export, courses):
    with pytest.raises(CourseError, match="grading worksheet.*--sheet"):
        export("moodle", None, course=courses["canvas"])


def test_the_plain_csv_keeps_a_formula_in_a_name_as_text(courses, tmp_path):
    textcat("export", courses["moodle"].root, "--to", "csv", "--output", tmp_path / "marks.csv")
    assert "'=HYPERLINK(1)" in rows((tmp_path / "marks.csv").read_bytes())[1]
