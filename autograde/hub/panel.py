"""The students' Assignment List, as a folder that pip can install."""

import json
from pathlib import Path

from autograde.common.archives import package_files
from autograde.common.digests import digest

NAME, MODULE = "textcat-assignments", "textcat_assignments"
PROJECT = f"""\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{NAME}"
version = "1"
dependencies = ["nbgrader>=0.9.5,<0.9.7", "jupyterlab>=4.2,<4.8"]

[tool.hatch.build.targets.wheel]
only-include = ["{MODULE}"]
shared-data = {{ lab = "share/jupyter/labextensions/{NAME}", etc = "etc/jupyter" }}
"""


def panel_files() -> dict[str, bytes]:
    own = package_files(Path(__file__).with_name("assignments"))
    files = {f"{MODULE}/{name.partition('/')[2]}": content for name, content in own.items()}
    script = files.pop(f"{MODULE}/panel.js")
    address = f"static/{digest(script)[:16]}.js"  # browsers keep it for ever under one name
    lab = {
        "extension": True,
        "disabledExtensions": ["@jupyter/nbgrader:assignment-list"],
        "_build": {"load": address, "extension": "./extension"},
    }
    return files | {
        "pyproject.toml": PROJECT.encode(),
        f"lab/{address}": script,
        "lab/package.json": json.dumps(
            {"name": NAME, "version": "1.0.0", "jupyterlab": lab}
        ).encode(),
        f"etc/jupyter_server_config.d/{NAME}.json": json.dumps(
            {"ServerApp": {"jpserver_extensions": {MODULE: True}}}
        ).encode(),
    }
