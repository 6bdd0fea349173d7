"""What a bundle's scripts run. It imports only what `bundle.ENGINE` lists."""

import argparse
import json
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path

from autograde.common.reasons import NeedsReview, Reason, reason
from autograde.gradescope import container
from autograde.gradescope.bundle_settings import KEYS, SETTINGS
from autograde.gradescope.results_json import results_of
from autograde.grading.intake.listing import read_files
from autograde.grading.limits import TextcatLimits
from autograde.grading.result import NotebookResult
from autograde.grading.submission import read_submission
from autograde.grading.worker import GradingOptions


def run(home: Path, account: int | None, *, prove: bool = False) -> None:
    """Grades `home`/submission. To `prove` the installation, it grades the master's answers."""
    keys = (home / "source" / KEYS).read_bytes()
    settings = pickle.loads((home / "source" / SETTINGS).read_bytes())

    def write(read: Sequence[NotebookResult], found: Sequence[NotebookResult]) -> None:
        draft = home / "results" / "draft"
        draft.parent.mkdir(exist_ok=True)
        # JSON can hold half of a character, which a strict reader refuses.
        text = json.dumps(results_of(settings, read, found), ensure_ascii=False)
        draft.write_bytes(text.encode(errors="replace"))
        draft.replace(draft.with_name("results.json"))

    def held(reasons: list[Reason]) -> list[NotebookResult]:
        return [NotebookResult(reasons)] * len(pickle.loads(keys))

    # An account of its own keeps the code from the keys and the results, even without Landlock.
    limits, trusted = TextcatLimits(**settings.limits), prove or account is not None
    options = GradingOptions(limits, (home,), account=account, unconfined=trusted)
    if prove:
        found = container.grade_within(float("inf"), keys, container.solved_files(keys), options)
        if faults := container.shortfalls(found):
            sys.exit("\n".join(["The master's answers don't earn full marks here.", *faults]))
        return
    stopped = held([reason("grader_stopped")])
    write(stopped, stopped)  # each of these stands if we are killed before the next
    try:
        files = read_files(home / "submission", limits)
    except NeedsReview as problem:
        write(held(problem.reasons), held(problem.reasons))
        return
    read = [read_submission(key, files, limits) for key in pickle.loads(keys)]
    write(read, stopped)
    found = container.grade_within(container.container_mb(), keys, files, options)
    write(read, found)
    for cause in {result.unconfined for result in found} - {""}:
        print(f"Landlock was not applied ({cause}). The code ran as account {account}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("home", type=Path)
    parser.add_argument("--account", type=int)
    parser.add_argument("--prove", action="store_true")
    run(**vars(parser.parse_args()))
