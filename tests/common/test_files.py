"""Writing a file safely."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograde.common.files import write_whole


def test_two_writers_never_fail_or_mix(tmp_path):
    path, contents = tmp_path / "page", [b"a" * 50_000, b"b" * 70_000]

    def write(content):
        for _ in range(150):
            write_whole(path, content, flush=False)
            assert path.read_bytes() in contents

    with ThreadPoolExecutor(2) as writers:
        list(writers.map(write, contents))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("mode", [0o600, 0o644, 0o755, 0o444])
def test_a_file_keeps_its_mode(tmp_path, mode):
    (path := tmp_path / ("n" * 255)).touch()
    path.chmod(mode)
    write_whole(path, b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", mode)


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError("disk full")

    (path := tmp_path / "settings").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError):
        write_whole(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
