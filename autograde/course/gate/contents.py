"""Open a file as far as a curious student could: archives, documents and text inside text."""

import base64
import binascii
import bz2
import gzip
import html
import io
import json
import logging
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from autograde.common.files import MEGABYTE

MAX_UNPACKED_MB = 250  # of one file, with all that is inside it
MAX_PARTS = 50_000
MAX_DEPTH = 8
COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}
NOT_READ = {
    b"7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"PACK\0\0\0": "part of a git repository",
    b"# v2 git bundle": "a git repository",
}
# It starts only where a run of such characters does, so that a long text is read once.
BASE64 = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60,}(?:\r?\n[A-Za-z0-9+/]+)*={0,2}")
PICTURES_AND_ARCHIVES = (b"\x89PNG", b"\xff\xd8\xff", b"PK\3\4", b"%PDF-", b"\x1f\x8b\x08")
# A book's search index has the numbers of the pages that hold a word after that word.
SEARCH_INDEX, PAGE_NUMBERS = b"Search.setIndex(", re.compile(rb'":(\d+|\[[\d,]*\])')
TAG = re.compile(r"<[a-zA-Z/][^<>]*>")


class CannotOpenError(Exception):
    """The message says why, in words that follow the file's name."""


@dataclass(frozen=True)
class InnerFile:
    name: str  # with the archives that it is in, as in "old.zip/answers.py"
    content: bytes


def parts_of(
    name: str, content: bytes, leave_closed: Callable[[InnerFile], bool]
) -> Iterator[InnerFile]:
    """Yield a file, and everything that can be taken out of it."""
    return _Opener(leave_closed).open(InnerFile(name, content), depth=0)


class _Opener:
    def __init__(self, leave_closed: Callable[[InnerFile], bool]) -> None:
        self.leave_closed = leave_closed
        self.room, self.count = MAX_UNPACKED_MB * MEGABYTE, 0

    def open(self, part: InnerFile, depth: int) -> Iterator[InnerFile]:
        self.count += 1
        if depth > MAX_DEPTH or self.count > MAX_PARTS:
            raise CannotOpenError("holds too many files, or archives inside too many others")
        if part.content.startswith(SEARCH_INDEX):  # or `"depth":3` would pass for `depth = 3`
            part = InnerFile(part.name, PAGE_NUMBERS.sub(b'"', part.content))
        yield part
        if self.leave_closed(part):
            return
        for inner in self._inside(part):
            yield from self.open(inner, depth + 1)

    def _inside(self, part: InnerFile) -> Iterator[InnerFile]:
        for start, kind in NOT_READ.items():
            if part.content.startswith(start):
                raise CannotOpenError(f"is {kind}")
        try:
            yield from self._unpack(part)
        except CannotOpenError:
            raise
        except Exception as error:  # each of these libraries has many kinds of its own
            raise CannotOpenError(f"is damaged or has a password ({error})") from error

    def _unpack(self, part: InnerFile) -> Iterator[InnerFile]:
        name, content, file = part.name, part.content, io.BytesIO(part.content)
        for start, module in COMPRESSED.items():
            if content.startswith(start) and not is_text(content):
                yield InnerFile(name, self._read(module.open(file)))
                return
        if content[257:262] == b"ustar":
            with tarfile.open(fileobj=file) as tar:
                for member in tar:
                    if member.isfile():
                        yield InnerFile(
                            f"{name}/{member.name}", self._read(tar.extractfile(member))
                        )
        elif content.startswith(b"%PDF-"):
            yield from self._in_pdf(name, file)
        elif zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                for entry in archive.infolist():
                    yield InnerFile(f"{name}/{entry.filename}", self._read(archive.open(entry)))
        elif is_text(content):
            yield from _in_text(name, content)

    def _in_pdf(self, name: str, file: IO[bytes]) -> Iterator[InnerFile]:
        import pypdf  # it is slow to import, and few lessons have a PDF

        logging.getLogger("pypdf").setLevel(logging.ERROR)
        document = pypdf.PdfReader(file)
        text = "\n".join(page.extract_text() for page in document.pages)
        yield InnerFile(name, text.encode(errors="replace"))
        for attached, versions in document.attachments.items():
            for content in versions:
                yield InnerFile(f"{name}/{attached}", self._read(io.BytesIO(content)))

    def _read(self, stream: Any) -> bytes:
        with stream:
            content: bytes = stream.read(self.room + 1)
        self.room -= len(content)
        if self.room < 0:
            raise CannotOpenError(f"unpacks to more than {MAX_UNPACKED_MB} MB")
        return content


def is_text(content: bytes) -> bool:
    return not re.search(rb"[\x00-\x08\x0e-\x1a]", content[:4096])


def _in_text(name: str, content: bytes) -> Iterator[InnerFile]:
    """Yield the text without its JSON or its markup, and whatever it holds as base64."""
    if content.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"["):
        try:
            yield InnerFile(name, "\n".join(_strings(json.loads(content))).encode(errors="replace"))
            return
        except (ValueError, RecursionError):
            pass  # it only began like JSON
    if b"</" in content and not name.endswith(" (as text)"):
        plain = html.unescape(TAG.sub("", content.decode(errors="replace")))
        yield InnerFile(f"{name} (as text)", plain.encode(errors="replace"))
    for run in BASE64.finditer(content):
        try:
            decoded = base64.b64decode(run[0] + b"==")
        except binascii.Error:
            continue
        # Long hashes and strings of DNA look like base64 too, and decode to noise.
        if is_text(decoded) or decoded.startswith(PICTURES_AND_ARCHIVES):
            yield InnerFile(name, decoded)


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data.removesuffix("\n")
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _strings(value)
