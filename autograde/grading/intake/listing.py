"""Read the folder that was handed in, within the limits."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from autograde.common.files import MEGABYTE
from autograde.common.reasons import NeedsReview, reason
from autograde.grading.intake.choosing import is_litter
from autograde.grading.limits import TextcatLimits


def read_files(folder: Path, limits: TextcatLimits, skip: Collection[str] = ()) -> dict[str, bytes]:
    listing = list_files(folder, limits)
    check_limits([status.st_size for status in listing.values()], limits)
    try:
        return {
            os.fsencode(name).decode(errors="replace"): (folder / name).read_bytes()
            for name in listing
            if name not in skip
        }
    except OSError as error:
        raise unreadable(error) from error


def check_limits(sizes: Collection[int], limits: TextcatLimits) -> None:
    """Raise NeedsReview if files of these sizes are too many or too large for one attempt."""
    if len(sizes) > limits.files:
        raise NeedsReview(reason("too_many_files", limit=limits.files))
    size = sum(sizes) / MEGABYTE
    if size > limits.submission_mb:
        raise NeedsReview(reason("files_too_large", size=size, limit=limits.submission_mb))


def list_files(folder: Path, limits: TextcatLimits) -> dict[str, os.stat_result]:
    """Regular files only: a link could point at the master, or at a classmate's work."""
    found: dict[str, os.stat_result] = {}
    folders = [] if folder.is_symlink() else [""]
    while folders and len(found) <= limits.files:
        prefix = folders.pop()
        try:
            entries = sorted(os.scandir(folder / prefix), key=lambda entry: entry.name)
            statuses = [entry.stat(follow_symlinks=False) for entry in entries]
        except FileNotFoundError:
            continue
        except OSError as error:
            raise unreadable(error) from error
        for entry, status in zip(entries, statuses):
            if stat.S_ISDIR(status.st_mode) and not is_litter(entry.name):
                folders.append(f"{prefix}{entry.name}/")
            elif stat.S_ISREG(status.st_mode) and not is_litter(entry.name):
                found[prefix + entry.name] = status
    return found


def unreadable(error: OSError) -> NeedsReview:
    name = os.fsencode(Path(error.filename or "A file").name).decode(errors="replace")
    return NeedsReview(reason("file_unreadable", name=name, cause=error.strerror))
