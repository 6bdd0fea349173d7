"""The students' Assignment List: a JupyterLab panel, and the server behind it.

It is installed on its own, as `textcat_assignments`, where there is no `autograde`. So its modules
import each other by relative names, and nothing else of ours.
"""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from .endpoints import add_routes

    add_routes(server)
