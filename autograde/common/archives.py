"""Gather files to send elsewhere."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path


def package_files(package: Path) -> dict[str, bytes]:
    """Return a package's files by their paths from its parent, without caches or hidden files."""
    paths = (path.relative_to(package.parent) for path in sorted(package.rglob("*")))
    return {
        path.as_posix(): (package.parent / path).read_bytes()
        for path in paths
        if (package.parent / path).is_file() and not _is_hidden(path.as_posix())
    }


def without_hidden(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if not _is_hidden(name)}


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Zip files so that they give the same bytes on any day, and scripts can still be run."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            mode = 0o100755 if content.startswith(b"#!") else 0o100644
            entry.create_system, entry.external_attr = 3, mode << 16  # Unix, even on Windows
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
