"""Pictures in a student's text. Each is named by its content, so the text changes with it."""

import base64
import hashlib
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from autograde.common.files import MEGABYTE

KINDS = {
    "png": "png",
    "jpg": "jpeg",
    "jpeg": "jpeg",
    "gif": "gif",
    "webp": "webp",
    "svg": "svg+xml",
}
DATA = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*")
# Where Markdown or HTML names one. JupyterLab writes an attachment's name with its spaces.
PLACE = re.compile(
    r"""(\]\(|\]: ?|\bsrc=["'])(data:[^\s)"']*|attachment:[^\n)"']*|[^\s()"'\]]{1,300})"""
)
LARGEST = 10 * MEGABYTE


def take_pictures(
    text: str, attachments: Any, files: Mapping[str, bytes], found: dict[str, str]
) -> str:
    """The text with a short name for each picture. `found` gains its data address by that name."""
    named: dict[str, str] = {}

    def rename(place: re.Match[str]) -> str:
        if (given := place[2]) not in named:
            address = _address(given, attachments, files)
            named[given] = given
            if DATA.fullmatch(address):
                named[given] = picture_name(address)
                found[named[given]] = address
        return place[1] + named[given]

    return PLACE.sub(rename, text)


def picture_name(address: str) -> str:
    return f"attachment:{hashlib.sha256(address.encode()).hexdigest()[:12]}"


def _address(place: str, attachments: Any, files: Mapping[str, bytes]) -> str:
    if place.startswith("data:"):
        return place
    name = place.removeprefix("attachment:")
    if isinstance(attachments, dict):
        bundle = attachments.get(name) or attachments.get(unquote(name))
        for kind, data in bundle.items() if isinstance(bundle, dict) else ():
            lines = data if isinstance(data, list) else [data]
            if DATA.match(f"data:{kind};base64,"):
                return f"data:{kind};base64,{''.join(''.join(map(str, lines)).split())}"
    path = PurePosixPath(unquote(name))
    content, kind = files.get(str(path)), KINDS.get(path.suffix[1:].lower())
    if content and kind and len(content) <= LARGEST:
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return ""
