"""Compute digests of content, which tell whether something has changed."""

import hashlib


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git on Windows adds \r


def digest_of(*parts: object) -> str:
    """Return a digest of values. The `repr` of each value must show all of it."""
    return digest(ascii(parts).encode())
