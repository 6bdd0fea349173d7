"""The instructor's desk: a Jupyter Server extension for the course in the server's root folder."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograde.desk.routes import add_routes

    add_routes(server)
