"""Install what the hub's accounts run: the kit for everyone, and `autograde` for the grader."""

import compileall
import os
import shlex
import shutil
import sys
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path

from autograde.common.archives import package_files
from autograde.common.digests import digest_of
from autograde.common.files import PACKAGE, write_whole
from autograde.course.lessons.catalogue import CHECKOUT, SOLUTIONS
from autograde.handouts.kit import DISTRIBUTION, kit_files, licence
from autograde.handouts.public_folder import PublicFolder
from autograde.hub.layout import Layout
from autograde.hub.panel import panel_files
from autograde.hub.unix import run

COMMANDS = {"textcat": "autograde.cli", "nbgrader": "nbgrader.apps.nbgraderapp"}


def install_environment(layout: Layout, python: Path) -> None:
    """The grader's libraries go here too, so that marking runs on the versions students use."""
    # Lessons reach students through the exchange. So does all that can confirm a guess, if it may.
    kit, panel = kit_files(), panel_files()
    needs = [*_grader_libraries(), f"jupyterhub=={metadata.version('jupyterhub')}", "pip"]
    stamp = layout.environment / "textcat-installed"
    wanted = digest_of(kit, panel, needs, python.resolve())
    if stamp.exists() and stamp.read_text("ascii") == wanted:
        return
    if layout.python.resolve() != python.resolve():
        make = ["-m", "venv", "--clear", "--without-pip", str(layout.environment)]
        run(python, *make, doing="make the students' environment")
    # pip's own settings, such as a mirror, hold. A PYTHONPATH would pass for installed packages.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pip = [sys.executable, "-m", "pip", "--python", str(layout.python), "install"]
    with tempfile.TemporaryDirectory() as folder:
        ours = Path(folder, "kit"), Path(folder, "panel")
        PublicFolder(ours[0], "kit").write(kit)
        PublicFolder(ours[1], "kit").write(panel)
        run(*pip, *ours, *needs, variables=variables, doing="install the students' libraries")
    write_whole(stamp, wanted.encode())


def _grader_libraries() -> list[str]:
    if CHECKOUT:  # whose installed metadata is stale after a `git pull`
        project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
        return list(project["dependencies"])
    return [need for need in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in need]


def has_this_grader(layout: Layout) -> bool:
    """Say whether the hub's copy of the grader is the same as the one that is running now."""
    installed = package_files(layout.grader / "lib" / PACKAGE.name)
    return package_files(PACKAGE).items() <= installed.items()


def install_grader(layout: Layout) -> None:
    """A copy, because Formgrader's account may have no way into the instructor's own folders."""
    layout.grader.mkdir(mode=0o750, exist_ok=True)
    shutil.chown(layout.grader, group=layout.account)
    library = layout.grader / "lib"
    shutil.rmtree(library, ignore_errors=True)
    masters = {f"autograde/{name}": data for name, data in package_files(SOLUTIONS).items()}
    for name, content in (package_files(PACKAGE) | masters | _metadata_files()).items():
        write_whole(library / name, content)
    compileall.compile_dir(library, quiet=2)  # the account can't write there
    exports = [f"export {name}={shlex.quote(v)}" for name, v in layout.grader_variables.items()]
    for command, module in COMMANDS.items():
        code = f"import sys; sys.argv[0] = {command!r}; from {module} import main; main()"
        start = shlex.join([str(layout.python), "-P", "-c", code])
        script = layout.grader / "bin" / command
        write_whole(script, "\n".join(["#!/bin/sh", *exports, f'exec {start} "$@"\n']).encode())
        script.chmod(0o755)


def _metadata_files() -> dict[str, bytes]:
    """Return what pip would put beside the package. Its version and licence are read from there."""
    installed = metadata.distribution(DISTRIBUTION)
    folder = f"textcat_course-{installed.version}.dist-info"
    return {
        f"{folder}/METADATA": (installed.read_text("METADATA") or "").encode(),
        f"{folder}/licenses/LICENSE": licence(),
    }
