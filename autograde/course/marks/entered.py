"""Find what markers have entered: marks, extra credit and comments."""

from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sql

from autograde.course.marks.known_cells import KnownNotebook
from autograde.course.tables import COMMENTS, GRADES, NOTEBOOKS, SUBMISSIONS


def entered_by_hand(
    db: sql.Connection, notebooks: Iterable[KnownNotebook]
) -> dict[str, frozenset[object]]:
    """Return all that markers have entered in these notebooks, for each student who has any."""
    in_these = NOTEBOOKS.c.notebook_id.in_([notebook.id for notebook in notebooks])
    found = defaultdict[str, set[object]](set)
    for table, entered in (
        (GRADES, [GRADES.c.manual_score, sql.func.nullif(GRADES.c.extra_credit, 0)]),
        (COMMENTS, [sql.func.nullif(COMMENTS.c.manual_comment, "")]),
    ):
        query = (
            sql.select(SUBMISSIONS.c.student_id, table.c.cell_id, *entered)
            .select_from(table.join(NOTEBOOKS).join(SUBMISSIONS))
            .where(in_these, sql.or_(*(each.is_not(None) for each in entered)))
        )
        for student, *entry in db.execute(query):
            found[student].add(tuple(entry))
    return {student: frozenset(entries) for student, entries in found.items()}
