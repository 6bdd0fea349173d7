"""The LMS's own rules: extensions, drafts, groups, blind marking, and work that is sent again."""

import csv
import io
import shutil
from datetime import datetime

import pytest
from class_tools import (
    FULL,
    LESSON,
    as_bytes,
    attempts_of,
    groups_of,
    make_course,
    marks_of,
    solved,
)
from lms_tools import attempt, collect, handed_in_at, moodle, saved, table, textcat, work, zipped
from nbgrader.api import Gradebook

from autograde.actions.collecting import collect_download
from autograde.actions.grade import grade_course
from autograde.common.errors import CourseError
from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.people.due_dates import read_due_dates
from autograde.lms.reading_download import CollectOptions

SUBMITTED = "Submitted for grading"
SUNDAY, TUESDAY = "Sunday, 1 March 2026, 9:00 AM", "Tuesday, 3 March 2026, 9:00 AM"
DUE, THURSDAY = "Monday, 2 March 2026, 12:00 PM", "Thursday, 5 March 2026, 12:00 PM"
EXTENDED = f"{SUBMITTED} - Extension granted until: {THURSDAY}"
LATE = f"{SUBMITTED} - 21 hours late"
NAMES = {1: "Ann Lee", 2: "Bob Ng", 3: "Cy Diaz", 4: "Di Roy"}
HEADINGS = {
    "en": ["Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum Grade"],
    "fr": ["Identifiant", "Nom complet", "Courriel", "Statut", "Groupe", "Note", "Note maximale"],
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lms") / "course")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"\n')
        config.write("c.PerDay.percent = 50\n")
    textcat("due", course.root, "--lesson", 1, "--at", "2026-03-02 12:00 UTC")
    return course


@pytest.fixture
def course(template, tmp_path):
    return open_course(shutil.copytree(template.root, tmp_path / "course"))


def sheet_of(course, rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return saved(course, text.getvalue())


def person(key):
    return [f"Participant {key}", NAMES[key], f"{NAMES[key].split()[0].lower()}@uni.example"]


def worksheet(course, *rows):
    """From each student's status, time and due date."""
    headings = [*HEADINGS["en"][:4], "Due date", *HEADINGS["en"][5:], "Last modified (submission)"]
    body = ([*person(key), s, due, "", "26.00", time] for key, (s, time, due) in enumerate(rows, 1))
    return sheet_of(course, [headings, *body])


def group_sheet(course, groups, language="en", separator=","):
    status = {"en": SUBMITTED, "fr": "Remis pour évaluation"}[language]
    body = ([*person(key), status, group, "", "26.00"] for key, group in enumerate(groups, 1))
    return sheet_of(course, [HEADINGS[language], *body], separator)


def download(*contents):
    return {moodle(NAMES[key], key): content for key, content in enumerate(contents, 1)}


def contents(course):
    return {student: files["a.ipynb"] for student, files in work(course).items()}


def extensions(course):
    with transaction(course) as db:
        return read_due_dates(db, LESSON).extensions


def mark(course):
    grade_course(course, jobs=1)
    marks = marks_of(course)
    with Gradebook(course.directory.db_url) as book:
        for student, each in marks.items():
            for cell in [] if each.shared else each.unmarked:
                book.find_grade(cell, LESSON, LESSON, student).manual_score = 0
        book.db.commit()


def export(course, sheet, heading="Grade"):
    output = course.root.parent / "upload.csv"
    said = textcat("export", course.root, "--to", "moodle", "--sheet", sheet, "--output", output)
    header, *body = table(output.read_text())
    return [row[header.index(heading)] for row in body], said


def test_extensions_and_overrides_reach_the_exported_marks(course):
    files = download(*[as_bytes(solved())] * 4)
    rows = [(EXTENDED, TUESDAY, DUE), (SUBMITTED, TUESDAY, THURSDAY), (LATE, TUESDAY, DUE)]
    sheet = worksheet(course, *rows, (SUBMITTED, TUESDAY, DUE))
    said = collect(course, files, "--sheet", sheet, "--timezone", "UTC")
    assert "them:\n  ann: Thu 2026-03-05 12:00 UTC\n  bob: Thu 2026-03-05 12:00 UTC\n" in said
    mark(course)
    grades, said = export(course, sheet)
    assert grades == ["22", "22", "11", "11"]
    assert f"`textcat due`:\n  di, {LESSON}\n" in said  # whom Moodle doesn't call late

    sheet = worksheet(course, *rows, (EXTENDED, TUESDAY, DUE))  # granted after collecting
    grades, said = export(course, sheet)
    assert grades == ["22", "22", "11", ""] and "may give them more time" in said
    collect(course, files, "--sheet", sheet)
    assert export(course, sheet)[0] == ["22", "22", "11", "22"]


@pytest.mark.parametrize(
    "status",
    [
        EXTENDED,
        f"{EXTENDED} - ",
        f"{EXTENDED} – Graded",
        f"{SUBMITTED} - Graded -  - Extension granted until: 2026-03-05 12:00",
        f"{SUBMITTED}\nExtension granted until: Thursday, March 5, 2026, 12:00 PM\nGraded",
    ],
)
def test_an_extension_is_in_the_sheets_zone_and_beats_an_override(course, status):
    sheet = worksheet(course, (status, TUESDAY, "Friday, 6 March 2026, 12:00 PM"))
    collect(course, download(b"a"), "--sheet", sheet, "--timezone", "Europe/Berlin")
    assert extensions(course) == {"ann": datetime(2026, 3, 5, 11)}


def test_an_unclear_extension_costs_nothing_and_is_named(course):
    sheet = worksheet(course, (f"{SUBMITTED} - Extension granted until: 5/3/26", TUESDAY, ""))
    said = collect(course, download(b"a"), "--sheet", sheet, "--timezone", "UTC")
    assert handed_in_at(course) == {"ann": None} and "ann: '5/3/26'" in said


def test_the_sheet_never_shortens_anyones_time(course):
    files = download(b"a", b"b")
    sheet = worksheet(course, (EXTENDED, TUESDAY, DUE), (LATE, SUNDAY, "2026-02-28 12:00"))
    collect(course, files, "--sheet", sheet)
    textcat("due", course.root, "--lesson", 1, "--student", "ann", "--at", "2026-03-09 12:00 UTC")
    said = collect(course, files, "--sheet", sheet, "--timezone", "UTC")
    assert extensions(course) == {"ann": datetime(2026, 3, 9, 12)}
    assert "that holds:\n  ann: " in said and "no penalty is taken:\n  bob: " in said


def test_an_extension_holds_when_the_due_date_is_set_later(course):
    textcat("due", course.root, "--lesson", 1, "--clear")
    sheet = worksheet(course, (EXTENDED, TUESDAY, ""))
    collect(course, download(b"a"), "--sheet", sheet, "--timezone", "UTC")
    said = textcat("due", course.root, "--lesson", 1, "--at", "2026-03-02 12:00 UTC")
    assert "ann: extended to Thu 2026-03-05 12:00" in said


def test_drafts_are_placed_only_on_request(course):
    collect(course, download(b"a", b"b"))
    draft = ("Draft (not submitted)", SUNDAY, "")
    sheet = worksheet(course, (SUBMITTED, SUNDAY, ""), draft, draft)
    said = collect(course, download(b"a", b"b2", b"c"), "--sheet", sheet)
    assert contents(course) == {"ann-lee": b"a", "bob-ng": b"b"}
    assert "move it away:\n  bob-ng\n" in said and "--drafts:\n  cy\n" in said
    collect(course, download(b"a", b"b2", b"c"), "--sheet", sheet, "--drafts")
    assert contents(course) == {"ann-lee": b"a", "bob-ng": b"b2", "cy": b"c"}


@pytest.mark.parametrize(
    ("word", "headings", "statuses"),
    [
        ("Participant ", "Identifier,Status,Grade,Maximum Grade", (SUBMITTED, SUBMITTED)),
        ("Teilnehmer/in", "ID,Status,Bewertung,Bestwertung", ("Abgegeben", "Entwurf")),
        ("Participant ", "Identifiant,Statut,Note,Note maximale", ("Remis", "Remis - Noté")),
        ("参加者 ", "ID,ステータス,評点,最大評点", ("提出済み", "提出済み")),
    ],
)
def test_blind_marking_in_any_language(course, word, headings, statuses):
    rows = ([f"{word}{key}", status, "", "26,00"] for key, status in zip((7, 8), statuses))
    sheet = sheet_of(course, [headings.split(","), *rows], ";")
    name = word.strip().replace("/", "")
    said = collect(course, {moodle(name, 7): b"a", moodle(name, 8): b"b"}, "--sheet", sheet)
    assert contents(course) == {"7": b"a", "8": b"b"}
    assert ("drafts and extensions can't be told" in said) == (SUBMITTED not in statuses)


def test_blind_marks_reach_their_rows_in_another_language(course):
    collect(course, {moodle("Teilnehmerin", 7): as_bytes(solved())})
    mark(course)
    rows = [[f"Teilnehmer/in{key}", "Abgegeben", "", "26,00"] for key in (6, 7)]
    sheet = sheet_of(course, [["ID", "Status", "Bewertung", "Bestwertung"], *rows])
    assert export(course, sheet, "Bewertung")[0] == ["", str(FULL)]


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("fr", ";")])
@pytest.mark.parametrize(
    ("groups", "folders"),
    [
        (("Team 1", "Team 2"), ("Team 1", "Team 2")),
        (("R&D_1", "Ann Lee"), ("Ramp;D 1", "Ann Lee")),
        (("1.1", "11"), ("1.1", "11")),
        (("Équipe: 一", "🐍"), ("Équipe 一", "🐍")),
    ],
)
def test_a_moodle_groups_work_goes_to_its_members(course, groups, folders, language, separator):
    first, second = groups
    sheet = group_sheet(course, [second, second, first, "Idle"], language, separator)
    files = {moodle(folders[0], 1): b"first", moodle(folders[1], 4): b"second"}  # participants' too
    collect(course, files, "--sheet", sheet)
    assert contents(course) == {"ann": b"second", "cy": b"first"}
    assert groups_of(course, LESSON) == {"ann": second, "bob": second, "cy": first}
    with pytest.raises(CourseError, match="handed in by groups"):
        collect(course, files)


@pytest.mark.parametrize(
    ("groups", "folder"),
    [
        (["Renamed", "B"], "Team 1_1"),
        (["A/B", "AB"], "AB_1"),
        (["Default group", "Default group"], "Default group"),
    ],
)
def test_a_folder_that_fits_no_one_group_goes_to_nobody(course, groups, folder):
    path = f"{folder}_assignsubmission_file/a.ipynb"
    archive = saved(course, zipped({path: b"a"}), "download.zip")
    done = collect_download(course, archive, LESSON, CollectOptions(group_sheet(course, groups)))
    [cause] = [sentence for sentence, items in done.notes.items() if path in items]
    assert work(course) == {} and "no one participant or group" in cause


@pytest.mark.parametrize(("group", "grade"), [("Renamed", ""), ("Team 1", "n/a")])
def test_a_blind_sheet_lends_no_participant_to_a_group(course, group, grade):
    headings = ["ID", "Status", "Gruppe", "Bewertung", "Bestwertung"]
    sheet = sheet_of(course, [headings, ["Teilnehmer/in1", "Abgegeben", group, grade, "26,00"]])
    archive = saved(course, zipped({moodle("Team 1", 1): b"a"}), "download.zip")
    assert collect_download(course, archive, LESSON, CollectOptions(sheet)).effects == {}


def test_older_moodles_give_each_member_a_folder(course):
    files = {moodle("Team 1-Ann Lee", 1): b"a", moodle("Team 1-Bob Ng", 2): b"a"}
    collect(course, files, "--sheet", group_sheet(course, ["Team 1", "Team 1"]))
    assert contents(course) == {"ann": b"a", "bob": b"a"}
    assert groups_of(course, LESSON) == {"ann": "Team 1", "bob": "Team 1"}


def test_groups_collected_with_no_sheet_give_nobody_a_mark(course):
    files = {moodle("Team 1", 1): as_bytes(solved())}
    with pytest.raises(CourseError, match="group assignment.*--sheet"):
        collect(course, files | {"Default group_assignsubmission_file/a.ipynb": b""})
    assert "a group's folder is taken for a student's" in collect(course, files)
    mark(course)
    with pytest.raises(CourseError, match="collect the download again"):
        export(course, group_sheet(course, ["Renamed"]))
    feedback = "--lesson", LESSON, "--to", "moodle", "--output", course.root.parent / "feedback.zip"
    with pytest.raises(CourseError, match="no worksheet has given their Moodle id"):
        textcat("report", course.root, *feedback)
    sheet = group_sheet(course, ["Team 2", "Team 1", "Team 1"])
    with pytest.raises(CourseError, match="handed in by groups.*Collect the download again"):
        export(course, sheet)
    assert "as --sheet:\n  team-1\n" in collect(course, files, "--sheet", sheet)
    mark(course)
    grades, _ = export(course, sheet)
    assert grades == ["", "22", "22"] and "2 students" in textcat("report", course.root, *feedback)


CANVAS = 'Student,ID,SIS Login ID,Section\n"Lee, Ann",1,ann,A\n"Ng, Bob",{},bob,A\n'


@pytest.mark.parametrize(
    "name",
    [
        "team_1_501_9001_a.ipynb",
        "team_1_LATE_501_9001_a.ipynb",
        "lab_2_team_1_501_9001_a.ipynb",
        "1_501_9001_a.ipynb",
        "team1_501_9001_a.ipynb",
    ],
)
def test_a_canvas_groups_work_goes_to_the_member_whose_id_it_bears(course, name):
    sheet = saved(course, CANVAS.format(501))  # in which user 1 is someone else
    said = collect(course, {name: b"ours", "owls_7_9002_a.ipynb": b"theirs"}, "--sheet", sheet)
    assert contents(course) == {"bob": b"ours", "owls-7": b"theirs"}
    assert "list of groups to `textcat groups`" in said


@pytest.mark.parametrize("options", [[], ["--sheet"]])
def test_a_canvas_name_that_reads_two_ways_goes_to_nobody(course, options):
    options = [*options, saved(course, CANVAS.format(501))] if options else []
    said = collect(course, {"team_1_501_9001_a.ipynb": b"", "leeann_1_text.html": b""}, *options)
    assert [list(files) for files in work(course).values()] == [["text.html"]]
    assert "team_1_501_9001_a.ipynb: user 1 or 501" in said


def test_a_students_own_file_may_begin_with_a_number(course):
    collect(course, {"ngbob_501_9001_2026_a.ipynb": b"b", "leeann_1_9002_a.ipynb": b"a"})
    assert work(course)["ngbob-501"] == {"2026_a.ipynb": b"b"}
    sheet = saved(course, CANVAS.format(501))
    collect(course, {"ngbob_501_9003_9004_a.ipynb": b"c"}, "--sheet", sheet)
    assert work(course)["ngbob-501"] == {"9004_a.ipynb": b"c"}


@pytest.mark.parametrize("name", ["a.ipynb", "a (1).ipynb"])
@pytest.mark.parametrize("order", [[[1, 3]], [[1], [3]], [[3], [1]], [[1], [2], [3]], [[1, 2, 3]]])
def test_identical_work_keeps_its_first_time(course, order, name):
    sent = {1: ("a.ipynb", b"same"), 2: ("a.ipynb", b"other"), 3: (name, b"same")}
    for days in order:
        files = {attempt("ann", f"0{day}-09", sent[day][0]): sent[day][1] for day in days}
        collect(course, files, "--timezone", "UTC")
    assert work(course) == {"ann": {name: b"same"}}
    assert handed_in_at(course) == {"ann": datetime(2026, 3, 1, 9)}


def test_identical_work_keeps_its_first_time_in_moodle(course):
    for row in (SUBMITTED, SUNDAY, ""), (LATE, TUESDAY, ""):
        sheet = worksheet(course, row)
        said = collect(course, download(b"a"), "--sheet", sheet, "--timezone", "UTC")
    assert handed_in_at(course) == {"ann": datetime(2026, 3, 1, 9)}
    assert "keeps its first time:\n  ann: Sun 2026-03-01 09:00 UTC" in said


def test_new_work_with_an_old_sheet_is_named_and_a_fresh_sheet_corrects_it(course):
    sheet = worksheet(course, (SUBMITTED, SUNDAY, ""))
    collect(course, download(b"a"), "--sheet", sheet, "--timezone", "UTC")
    assert "the time may be wrong" in collect(course, download(b"b"), "--sheet", sheet)
    collect(course, download(b"b"), "--sheet", worksheet(course, (LATE, TUESDAY, "")))
    assert handed_in_at(course) == {"ann": datetime(2026, 3, 3, 9)}


def test_a_corrected_zone_corrects_earlier_attempts_too(course):
    files = {attempt("ann", f"0{day}-09", "a.ipynb"): b"%d" % day for day in (1, 3)}
    collect(course, files)
    for zone, hour in ("Europe/Berlin", 8), ("America/New_York", 14):
        collect(course, files, "--timezone", zone)
        assert handed_in_at(course) == {"ann": datetime(2026, 3, 3, hour)}
        assert attempts_of(course, "ann")[0].time == datetime(2026, 3, 1, hour)


SUMMER = {"Lab_ann_attempt_2026-07-01-12-00-00_a.ipynb": b"a"}


@pytest.mark.parametrize(
    ("zone", "hour"),
    [("America/New_York", 16), ("EST5EDT", 16), ("CET", 10), ("-05:00", 17)],
)
def test_a_clear_zone_is_honoured_in_summer(course, zone, hour):
    collect(course, SUMMER, f"--timezone={zone}")
    assert handed_in_at(course) == {"ann": datetime(2026, 7, 1, hour)}


@pytest.mark.parametrize("zone", ["EST", "est", "MST", "PDT", "IST", "GMT", "UTC+1", "Etc/GMT+5"])
def test_an_unclear_zone_is_refused_before_anything_is_placed(course, zone):
    with pytest.raises(CourseError, match="not a time zone that reads in only one way"):
        collect(course, SUMMER, "--timezone", zone)
    assert work(course) == {}


def test_no_mark_goes_back_for_a_draft_or_for_work_that_has_been_replaced(course):
    files, sent = download(as_bytes(solved()), as_bytes(solved())), (SUBMITTED, SUNDAY, "")
    collect(course, files)
    mark(course)
    sheet = worksheet(course, sent, ("Draft (not submitted)", SUNDAY, ""))
    grades, said = export(course, sheet)
    assert grades == ["22", ""] and "--drafts:\n  bob-ng" in said
    collect(course, files, "--sheet", sheet, "--drafts")
    assert export(course, sheet)[0] == ["22", "22"]
    grades, said = export(course, worksheet(course, (LATE, TUESDAY, ""), sent))
    assert grades == ["", "22"] and "later work than was collected" in said
