"""Turn one person's files in a download into the files of an attempt."""

import itertools
import re
import sys
from pathlib import PurePosixPath

from autograde.common.errors import CourseError
from autograde.common.files import DEVICE, MEGABYTE
from autograde.common.notes import Notes
from autograde.common.reasons import NeedsReview, reason
from autograde.course.work.submitted import RECEIPTS
from autograde.grading.intake.choosing import is_litter
from autograde.grading.intake.listing import check_limits
from autograde.grading.limits import TextcatLimits
from autograde.lms.download import Unreadable, inner_members
from autograde.lms.system import Upload

MAX_DEPTH = 8  # deeper folders are flattened, to stay within any system's limit on a path


def read_upload(
    uploads: list[Upload], limits: TextcatLimits, notes: Notes
) -> dict[str, bytes] | NeedsReview:
    """Return all of the files, or why that can't be done. The limits are checked first."""
    try:
        check_limits([upload.member.size for upload in uploads], limits)
    except NeedsReview as problem:
        return problem
    room = limits.submission_mb * MEGABYTE - sum(upload.member.size for upload in uploads)
    spare = limits.files - len(uploads)  # how many more files a student's own zip may add
    names, files = FreeNames(), {}
    for upload in sorted(uploads, key=lambda upload: not upload.receipt):
        try:
            content = upload.member.read()
        except Unreadable as problem:
            return NeedsReview(reason("not_collected", name=upload.name, cause=str(problem)))
        found = {upload.name: content}
        if upload.name.lower().endswith(".zip"):
            try:
                found = _unpack(upload.name, content, room + len(content), spare + 1)
            except (CourseError, Unreadable):
                notes["Left packed, as damaged, unsafe or too big"].append(upload.member.path)
        room -= sum(map(len, found.values())) - len(content)
        spare -= len(found) - 1
        for name, data in found.items():
            files[names.take(name)] = data
    return files


def _unpack(name: str, content: bytes, room: float, count: float) -> dict[str, bytes]:
    members = inner_members(name, content)
    if not members or len(members) > count or sum(member.size for member in members) > room:
        raise Unreadable("it is empty or too big")
    return {f"{name[:-4]}/{member.path}": member.read() for member in members}


class FreeNames:
    """Gives out paths that every system can store, and that don't clash in any letter case."""

    def __init__(self) -> None:
        # A student's own timestamp.txt must not say when they handed in.
        self.files: set[str] = set(RECEIPTS)
        self.folders: set[str] = set()

    def take(self, name: str) -> str:
        parts = [_storable(part) for part in name.split("/")]
        wanted = str(PurePosixPath(*parts[:-1][:MAX_DEPTH], parts[-1]))
        others = (f"{number}_{wanted}" for number in itertools.count(2))
        free = next(path for path in itertools.chain([wanted], others) if self._is_free(path))
        self.files.add(free.lower())
        self.folders.update(_folders_of(free))
        return free

    def _is_free(self, path: str) -> bool:
        taken = path.lower() in self.files or path.lower() in self.folders
        return not taken and self.files.isdisjoint(_folders_of(path))


def _folders_of(path: str) -> list[str]:
    parts = path.lower().split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _storable(part: str) -> str:
    part = re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", part).rstrip(". ")
    part = part.encode()[-100:].decode(errors="ignore")  # the end says what kind of file it is
    # Elsewhere a device's name stays, as a notebook may import its `aux.py`.
    device = sys.platform == "win32" and DEVICE.fullmatch(part)
    return f"_{part}" if not part or is_litter(part) or device else part
