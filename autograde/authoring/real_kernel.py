"""Run a notebook from top to bottom in a real kernel, as a student's Run All would."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbclient
import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.output_widget import OutputWidget

CELL_SECONDS = 600
# With one thread, results are the same on any machine, and runs side by side don't slow each other.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONPATH": ""}


class _Manager(AsyncKernelManager):
    """Starts the Python that it is given, whichever kernels the user has installed."""

    python = sys.executable

    @property
    def kernel_spec(self) -> KernelSpec:
        argv = [self.python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=argv)


class _QuietOutputWidget(OutputWidget):
    def sync_state(self) -> None:
        """Send the kernel nothing. After such a message, nbclient may miss the end of the cell."""


def run_notebook(notebook: Any, folder: Path, python: str = sys.executable) -> Any:
    """Return the notebook with its outputs. An error in one cell does not stop the others."""
    notebook = nbformat.from_dict(notebook)
    with tempfile.TemporaryDirectory() as sockets:
        manager = _Manager()
        manager.python = python
        if os.name == "posix":  # other accounts could listen to a kernel's TCP ports
            manager.transport, manager.ip = "ipc", f"{sockets}/kernel"
        client = nbclient.NotebookClient(
            notebook,
            km=manager,
            allow_errors=True,
            timeout=CELL_SECONDS,
            resources={"metadata": {"path": str(folder)}},
        )
        client.widget_registry["@jupyter-widgets/output"] = {"OutputModel": _QuietOutputWidget}
        client.execute(env=os.environ | ENVIRONMENT, cleanup_kc=True)
    return notebook
