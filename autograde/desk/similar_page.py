"""Show similar work, with links to it and a record of who has looked."""

from autograde.actions import looking_at_pairs
from autograde.desk.handler import Reply, Request
from autograde.reports.similarity.comparison import Comparison, compare
from autograde.reports.similarity.page import page_values


def similar(request: Request) -> Reply:
    found = _comparison(request)
    looks = looking_at_pairs.looks_at(request.course, found.pairs)
    values = page_values(found)
    values["first"] = next((pair for pair in found.pairs if not looks[pair.key]), None)
    return request.page("similar_work.html", layout="desk.html", looks=looks, **values)


def look_at_pair(request: Request) -> Reply:
    found = _comparison(request)
    pair = next((each for each in found.pairs if each.key == request.text("pair")), None)
    note = request.text("note")
    looking_at_pairs.record_look(request.course, found.lesson, pair, note, request.who)
    return {}


def _comparison(request: Request) -> Comparison:
    """Compare the class's work, unless the lesson is as it was the last time."""
    now, kept = request.desk.now.lesson(request.text("lesson")), request.desk.comparisons
    id = now.lesson.id
    if id not in kept or kept[id][0] is not now:
        kept[id] = now, compare(request.course, id)
    return kept[id][1]
