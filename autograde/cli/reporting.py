"""The command that writes the feedback pages and the class report."""

from autograde.cli.common import CoursePath, console, print_faults, warn_of_outdated, warn_of_strays


def report(course: CoursePath) -> None:
    """Write each student's feedback page and the class report, from the marks as they stand."""
    from autograde.course.folder import open_course
    from autograde.course.marks import read_marks
    from autograde.reports.writing import write_pages

    opened = open_course(course)
    with console.status("Writing the pages"):
        marks = read_marks(opened)
        pages = write_pages(opened, marks)
    console.print(f"Class report: {pages.report}")
    where = opened.path("feedback", "<student>", "<lesson>")
    console.print(f"Feedback pages: {len(pages.feedback)}, in {where}")
    warn_of_outdated(sum(mark.outdated for mark in marks))
    if waiting := sum(mark.status == "review" or bool(mark.unmarked) for mark in marks):
        console.print(
            f"Marks not final yet: {waiting}. The report says why. "
            "Run this again after you grade or mark."
        )
    warn_of_strays(opened)
    print_faults(pages.faults)
