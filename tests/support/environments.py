"""Real environments, quickly: their libraries are linked from this one, not downloaded again."""

import os
import shutil
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

from class_tools import run
from packaging.requirements import Requirement
from ruff.__main__ import find_ruff_bin


def install(source, needs, home, *, copy=False):
    """Makes an environment with `source`, the libraries in `needs` and theirs, and nothing else.

    Returns its folder of scripts. The sandbox can read the libraries only with `copy`.
    """
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    waiting, seen = [Requirement(need) for need in needs], set()
    while waiting:
        need = waiting.pop()
        found = metadata.distribution(need.name)
        assert found.version in need.specifier, need
        if (found.name, *need.extras) in seen:
            continue
        seen.add((found.name, *need.extras))
        for other in map(Requirement, found.requires or []):
            if not other.marker or any(
                other.marker.evaluate({"extra": e}) for e in ("", *need.extras)
            ):
                waiting.append(other)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if os.path.lexists(packages / top):
                continue
            if copy and found.locate_file(top).is_dir():
                shutil.copytree(found.locate_file(top), packages / top)
            else:
                (packages / top).symlink_to(found.locate_file(top))
        if found.name == "ruff":  # a program, which the package finds beside the interpreter
            (home / "bin" / "ruff").symlink_to(find_ruff_bin())
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--ignore-installed", "--prefix", home, source)
    for script in (home / "bin").glob("textcat"):
        script.write_text(script.read_text().replace(sys.executable, str(home / "bin" / "python")))
    return home / "bin"


def pretend_landlock(version, folder, patch):
    """New sandboxes ask the kernel for no more than that version gives."""
    (folder / "sitecustomize.py").write_text(
        f"import py_landlock\npy_landlock.get_abi_version = lambda: {version}\n"
    )
    patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def declared_needs(project):
    needs = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    return [need for need in needs if not (m := Requirement(need).marker) or m.evaluate()]
