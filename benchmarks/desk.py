"""How long the desk's pages take, in a real browser, for a full course."""

import random
import re
import statistics
import sys
import time
from pathlib import Path
from unittest import mock

from measure import print_header, print_row

from autograde.actions.grade import grade_course
from autograde.cli.demo import make_demo
from autograde.course.lessons.catalogue import CHECKOUT, shipped_catalogue
from autograde.grading import submission

sys.path.append(str(CHECKOUT / "tests" / "support"))
from browsers import chromium, free_port, offline_page, serving

CLASS, KINDS, ROUNDS, LESSON = 300, 20, 5, "01_entropy"
MOVED_ON = """async () => {
  const answer = document.querySelector("#answer"), before = answer.dataset.grade;
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  await new Promise((done) => new MutationObserver(() => answer.dataset.grade !== before && done())
    .observe(answer, { attributes: true }));
  return (performance.now() - start) / 1000;
}"""


def make_course(root: Path) -> None:
    """Only a sample's code is really run, as the time of grading is not what is measured."""
    course, results = make_demo(root, CLASS, list(shipped_catalogue().lessons)), {}
    real, rng = submission.mark_exercises, random.Random(0)

    def sampled(key, work, run):
        kind = key.master.name, rng.randrange(KINDS)
        results[kind] = results.get(kind) or real(key, work, run)
        return type(results[kind]).from_json(results[kind].to_json() | {"notes": []})

    with mock.patch.object(submission, "mark_exercises", sampled):
        grade_course(course, jobs=1)


def measure(root: Path, home: Path) -> None:
    port = free_port()
    command = [
        Path(sys.executable).with_name("textcat"),
        "desk",
        root,
        "--port",
        port,
        "--no-browser",
    ]
    with serving(command, port, home, home), chromium() as browser:
        while not (said := re.search(r"at (http\S+)\n", (home / "server.log").read_text())):
            time.sleep(0.1)
        page, marker = offline_page(browser), offline_page(browser)
        page.context.unroute_all()
        marker.context.unroute_all()
        start, url = time.perf_counter(), said[1].partition("?")[0]
        page.goto(said[1], timeout=0)
        first = time.perf_counter() - start
        marker.goto(said[1])
        marker.goto(f"{url}/mark?lesson={LESSON}")
        marker.wait_for_selector("#items button")
        student = f"student=simulated-{2:0{len(str(CLASS))}}"
        pages = ["", f"lesson?lesson={LESSON}", f"mark?lesson={LESSON}", "reviews", "students"]
        pages += [f"student?{student}", f"feedback?lesson={LESSON}&{student}", "report"]
        time.sleep(15)  # as it gets the other pages ready
        print_header("Page", "Median", "Slowest")
        moves = []
        for name in pages:
            times = []
            for _ in range(ROUNDS):  # each time just after a mark has changed
                moves.append(marker.evaluate(MOVED_ON))
                start = time.perf_counter()
                assert page.goto(f"{url}/{name}").ok
                if name.startswith("mark"):
                    page.wait_for_selector("#items button")
                times.append(time.perf_counter() - start)
            row(name.partition("?")[0] or "lessons", times)
        row("Save, and the next answer", moves)
        row("The first page after starting", [first])


def row(name: str, times: list[float]) -> None:
    print_row(name, f"{statistics.median(times):.2f} s", f"{max(times):.2f} s")


def desks_pages(folder: Path) -> None:
    make_course(folder / "desk")
    (folder / "desk-home").mkdir()
    measure(folder / "desk", folder / "desk-home")
