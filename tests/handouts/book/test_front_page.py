"""The front page takes each lesson's aims and time from its prose, so their wording must fit."""

from autograde.course.gate.outward import Gate
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.handouts.book.lesson_pages import lesson_page
from autograde.handouts.book.shared_pages import front_page


def test_every_shipped_lesson_has_its_aims_and_its_time():
    lessons, gate = shipped_catalogue().choose(), Gate(None)
    pages = [lesson_page(lesson, lesson.masters[0], None, gate) for lesson in lessons]
    cards = front_page("A title", pages, None, has_shipped_lessons=True).body.select(".lesson-card")
    assert len(cards) == len(lessons)
    for card in cards:
        assert len(card.select("li")) >= 3
        assert card.select_one(".lesson-time").text.endswith(" hours")
