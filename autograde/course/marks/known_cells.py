"""Read the gradebook's own list of a lesson's notebooks and cells."""

from dataclasses import dataclass, field

import sqlalchemy as sql

from autograde.course.tables import ASSIGNMENTS, CELLS, MASTERS, SOLUTIONS, TASKS, TESTS


@dataclass
class KnownNotebook:
    id: str
    name: str
    assignment: str  # its id
    # By the id of a cell's row. A written answer has a row of each kind, with the same name.
    graded: dict[str, tuple[str, float]] = field(default_factory=dict)  # its name and points
    commented: dict[str, str] = field(default_factory=dict)  # its name

    @property
    def points(self) -> float:
        return sum(points for _, points in self.graded.values())


def known_notebooks(db: sql.Connection, lesson: str) -> dict[str, KnownNotebook]:
    """Return them by name, in order."""
    query = (
        sql.select(MASTERS.c.id, MASTERS.c.name, MASTERS.c.assignment_id)
        .join(ASSIGNMENTS, ASSIGNMENTS.c.id == MASTERS.c.assignment_id)
        .where(ASSIGNMENTS.c.name == lesson)
        .order_by(MASTERS.c.name)
    )
    notebooks = {row.id: KnownNotebook(*row) for row in db.execute(query)}
    cells = (
        sql.select(CELLS.c.id, CELLS.c.name, CELLS.c.notebook_id)
        .add_columns(sql.func.coalesce(TESTS.c.max_score, TASKS.c.max_score).label("points"))
        .add_columns(sql.func.coalesce(SOLUTIONS.c.id, TASKS.c.id).label("takes_comment"))
        .outerjoin(TESTS, TESTS.c.id == CELLS.c.id)
        .outerjoin(TASKS, TASKS.c.id == CELLS.c.id)
        .outerjoin(SOLUTIONS, SOLUTIONS.c.id == CELLS.c.id)
        .where(CELLS.c.notebook_id.in_(notebooks))
    )
    for cell in db.execute(cells):
        if cell.points is not None:
            notebooks[cell.notebook_id].graded[cell.id] = cell.name, cell.points
        if cell.takes_comment:
            notebooks[cell.notebook_id].commented[cell.id] = cell.name
    return {notebook.name: notebook for notebook in notebooks.values()}
