"""Write a folder that will be published whole, and update it without losing anyone's edits."""

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from autograde.common.digests import digest
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE, was_edited, write_whole
from autograde.course.output_guard import RECORDS

MAX_FOLDER_MB = 1000
# A fresh clone of a new repository may hold these. Anything else could be an answer.
HARMLESS = {".git", ".gitignore", ".DS_Store", ".nojekyll", "CNAME", "README.md", "LICENSE"}


class PublicFolder:
    """A kit or a book. Its record holds the digest of each file as we wrote it."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path, self.kind, self._record = path, kind, path / RECORDS[kind]
        self.written: dict[str, str] = {}
        self.options: dict[str, str] = {}  # of the command, which are remembered
        if self._record.exists():
            self._read_record()
        else:
            self._check_is_new()

    def files_that_stay(self, replaced: Collection[str]) -> dict[str, bytes]:
        """Return what a write would leave as it is: other files, and anyone's edits."""
        paths: list[Path] = []
        for at, folders, names in os.walk(self.path):
            # A repository and an environment are not what is handed out.
            folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
            if "pyvenv.cfg" in names or "conda-meta" in folders:
                folders.clear()
            else:
                paths += filter(Path.is_file, (Path(at, name) for name in names))
        if sum(path.stat().st_size for path in paths) > MAX_FOLDER_MB * MEGABYTE:
            raise CourseError(f"{self.path} holds more than {MAX_FOLDER_MB} MB, too much to check.")
        files = {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}
        for name in replaced:
            if name in files and digest(files[name]) == self.written.get(name):
                del files[name]
        return files

    def write(self, files: Mapping[str, bytes], stale: Collection[str] = ()) -> list[str]:
        """Write `files` and delete `stale`. Return those that were edited, and so left alone."""
        self._write_record()  # so that an interrupted run can be resumed
        kept = []
        try:
            for name in [*files, *stale]:
                if not self._put(name, files.get(name)):
                    kept.append(name)
        finally:
            self._write_record()
        return kept

    def _put(self, name: str, content: bytes | None) -> bool:
        """Write one file, or delete it if it has no content. Say whether that was allowed."""
        path = self.path / name
        if was_edited(path, self.written.get(name), None if content is None else digest(content)):
            return False
        if content is None:
            path.unlink(missing_ok=True)
            del self.written[name]
            self._remove_if_empty(path.parent)
        else:
            if not path.exists() or was_edited(path, digest(content)):
                write_whole(path, content)
            self.written[name] = digest(content)
        return True

    def _remove_if_empty(self, folder: Path) -> None:
        while folder != self.path and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
            folder = folder.parent

    def _read_record(self) -> None:
        try:
            record = json.loads(self._record.read_bytes())
            files = dict(record["files"])
        except (ValueError, KeyError, TypeError):
            raise CourseError(f"{self._record} is damaged. Name a new folder.") from None
        inside = self.path.resolve()
        for name, its_digest in files.items():
            if (inside / name).resolve().is_relative_to(inside):
                self.written[name] = its_digest
        self.options = {name: value for name, value in record.items() if isinstance(value, str)}

    def _write_record(self) -> None:
        record = {"format": 1, "files": self.written, **self.options}
        write_whole(self._record, json.dumps(record, indent=1, sort_keys=True).encode() + b"\n")

    def _check_is_new(self) -> None:
        if self.path.is_file():
            raise CourseError(f"{self.path} is a file. Name a new or empty folder.")
        others = sorted({path.name for path in self.path.glob("*")} - HARMLESS)
        if others:
            raise CourseError(
                f"{self.path} is not a {self.kind}, and holds {others[0]}, which students would "
                "get too. Name a new or empty folder."
            )
