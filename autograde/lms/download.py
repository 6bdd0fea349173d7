"""List the files of a download, a zip archive or the folder that a browser made of it."""

import contextlib
import functools
import io
import itertools
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE
from autograde.grading.intake.choosing import is_litter

MAX_MB = 4096  # packed or unpacked
MAX_FILES = 50_000
UTF8_NAME, ENCRYPTED = 0x800, 0x1  # flags of a zip entry
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Unreadable(Exception):
    """A file can't be taken from the download. The message says why."""


@dataclass(frozen=True)
class Member:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]  # may raise Unreadable
    link: bool = False  # or anything else that is no ordinary file

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@contextlib.contextmanager
def open_download(path: Path) -> Iterator[list[Member]]:
    """Yield a download's files, without litter. An unsafe or huge archive is refused unread."""
    if path.is_dir() and clones_in(path):  # little of a clone is read, so the whole may be large
        yield sorted(_walk(path), key=lambda member: member.parts)
    elif path.is_dir():
        yield _checked(str(path), list(itertools.islice(_walk(path), MAX_FILES + 1)))
    else:
        _check_size(str(path), path.stat().st_size)
        with _open_zip(str(path), path) as archive:
            yield _zip_members(str(path), archive)


def clones_in(folder: Path) -> set[str]:
    """Return the names of the git repositories directly inside a folder."""
    return {path.name for path in folder.iterdir() if os.path.lexists(path / ".git")}


def inner_members(name: str, content: bytes) -> list[Member]:
    """Return the files of an archive that a student handed in."""
    return _zip_members(name, _open_zip(name, io.BytesIO(content)))


def _open_zip(name: str, source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except ZIP_FAULTS:
        raise CourseError(
            f"{name} is not a zip archive, or is cut short. Download it again."
        ) from None


def _zip_members(name: str, archive: zipfile.ZipFile) -> list[Member]:
    members = []
    for entry in archive.infolist():
        path = entry.filename
        if not entry.flag_bits & UTF8_NAME and entry.filename == entry.orig_filename:
            path = path.encode("cp437").decode(errors="replace")  # macOS writes UTF-8 unflagged
        parts = _parts(path)
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", path):
            raise CourseError(
                f"{name} holds the path {path[:200]!r}, which leaves its folder, so nothing was "
                "taken from it. Download it again."
            )
        if parts and not path.endswith(("/", "\\")):
            members.append(
                Member(parts, entry.file_size, functools.partial(_unzip, archive, entry))
            )
    return _checked(name, members)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Unreadable("it is a link")
    if entry.flag_bits & ENCRYPTED:
        raise Unreadable("it needs a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by an unusual method")  # which zipfile unpacks unbounded
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # bounded, in case the stated size is false
    except (*ZIP_FAULTS, OSError):
        raise Unreadable("it is damaged") from None


def _walk(root: Path) -> Iterator[Member]:
    """Yield the files. A folder that can't be listed counts as one that can't be read."""
    paths = list(root.iterdir())
    while paths:
        path, size, link = paths.pop(), 0, False
        if is_litter(path.name):
            continue
        with contextlib.suppress(OSError):
            if stat.S_ISDIR((status := path.lstat()).st_mode):
                inside = list(path.iterdir())
                if path.parent == root or path / "pyvenv.cfg" not in inside:  # an environment
                    paths += inside
                continue
            size, link = status.st_size, not stat.S_ISREG(status.st_mode)
        name = os.fsencode(path.relative_to(root)).decode(errors="replace")
        if (parts := _parts(name)) and not any(map(is_litter, parts)):
            yield Member(parts, size, functools.partial(_read_file, path), link)


def _read_file(path: Path) -> bytes:
    try:
        if stat.S_IFMT(path.lstat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
            raise Unreadable("it is a link")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it can't be read ({error.strerror})") from None


def _parts(path: str) -> tuple[str, ...]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", path))
    return tuple(part for part in parts if part not in ("", "."))


def _checked(name: str, members: list[Member]) -> list[Member]:
    if len(members) > MAX_FILES:
        raise CourseError(f"{name} holds more than {MAX_FILES:,} files. Download it in parts.")
    _check_size(name, sum(member.size for member in members))
    kept = (member for member in members if not any(map(is_litter, member.parts)))
    return sorted(kept, key=lambda member: member.parts)


def _check_size(name: str, size: int) -> None:
    if size > MAX_MB * MEGABYTE:
        raise CourseError(
            f"{name} comes to {size / MEGABYTE:,.0f} MB; the limit is {MAX_MB:,} MB. "
            "Download it in parts."
        )
