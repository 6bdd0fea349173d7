"""A Jupyter server of the desk's own, on loopback. It has Formgrader and JupyterLab too."""

import os
import secrets
import socket
import webbrowser
from collections.abc import Callable

from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import transaction

HOST, USUAL_PORT = "127.0.0.1", 8890


def serve(course: Course, port: int | None, browser: bool, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` is given the address."""
    with transaction(course):  # a fault in it is better told here than on every page
        pass
    if port:
        try:
            socket.create_server((HOST, port)).close()
        except OSError as error:
            raise CourseError(
                f"Port {port} can't be used: {error.strerror}. Try another."
            ) from None
    os.chdir(course.root)  # where Formgrader looks for the course
    config, token = Config(), secrets.token_hex(24)
    config.IdentityProvider.token = token
    config.Application.log_level = config.ServerApp.log_level = "ERROR"
    config.MappingKernelManager.transport_encryption = "auto"  # other accounts could listen
    config.ServerApp.update(
        ip=HOST,
        port=USUAL_PORT if port is None else port,
        port_retries=50 if port is None else 0,
        root_dir=os.curdir,
        default_url="/desk",
        open_browser=False,
        allow_root=True,
        answer_yes=True,
        jpserver_extensions={__package__: True},
    )
    server = ServerApp.instance(config=config)
    server.cli_config = Config(config)  # or the user's own Jupyter settings would overrule these
    server.initialize(argv=[])
    address = f"http://{HOST}:{server.port}{server.base_url}desk?token={token}"
    server.io_loop.add_callback(ready, address)
    if browser:
        server.io_loop.add_callback(server.io_loop.run_in_executor, None, webbrowser.open, address)
    server.start()
