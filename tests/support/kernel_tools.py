"""A real kernel behind a saved notebook, driven as JupyterLab drives it."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass, field

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec


@dataclass
class Ran:
    failed: bool = False
    text: str = ""
    payload: list = field(default_factory=list)

    @property
    def lines(self):
        return self.text.splitlines()


class Student:
    def __init__(self, python, path, notebook):
        self.path, self.notebook, self.saves = path, notebook, 0
        self.python, self.deleted = python, []
        self.save()
        self._start()

    def restart(self):
        self.close()
        self._start()

    def _start(self):
        python, path = self.python, self.path
        self.manager = KernelManager()
        argv = [str(python), "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self.manager._kernel_spec = KernelSpec(argv=argv)
        env = os.environ | {"JPY_SESSION_NAME": str(path), "PYTHONPATH": ""}
        self.manager.start_kernel(cwd=path.parent, env=env, stderr=subprocess.DEVNULL)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)
        # A slow start is asked several times if it is ready. This reads past the spare replies.
        self.client.kernel_info(reply=True, timeout=120)

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def save(self):
        self.path.write_text(json.dumps(self.notebook))
        self.saves += 1
        os.utime(self.path, (self.saves, self.saves))  # however coarse the file system's clock

    def cell(self, text):
        """By its id, or the first code cell that holds the text."""
        return next(
            cell
            for cell in self.notebook["cells"]
            if cell["id"] == text or (cell["cell_type"] == "code" and text in cell["source"])
        )

    def add(self, id, source, above):
        """Inserts a code cell above another, and saves."""
        cell = {"cell_type": "code", "id": id, "metadata": {}, "source": source}
        place = self.notebook["cells"].index(self.cell(above))
        self.notebook["cells"].insert(place, cell | {"outputs": [], "execution_count": None})
        self.save()

    def delete(self, text):
        cell = self.cell(text)
        self.notebook["cells"].remove(cell)
        self.deleted.append(cell["id"])
        self.save()

    def run(self, text, source=None, **options):
        """Runs a cell of the notebook. A new `source` for it is saved first."""
        cell = self.cell(text)
        if source is not None:
            cell["source"] = source
            self.save()
        return self.type(cell["source"], cell["id"], **options)

    def type(self, source, id=None, interrupt_when=None):
        """Runs code in a new cell. It is interrupted once it has made the file `interrupt_when`."""
        content = {"code": source, "silent": False, "store_history": True, "stop_on_error": False}
        metadata, self.deleted = {"cellId": id, "deletedCells": self.deleted}, []
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        if interrupt_when:
            while not (self.path.parent / interrupt_when).exists():
                assert not self.client.shell_channel.msg_ready()
                time.sleep(0.02)
            self.manager.interrupt_kernel()
        said = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            match message["content"]:
                case {"execution_state": "idle"}:
                    break
                case {"traceback": lines}:
                    said += lines
                case {"text": text} | {"data": {"text/plain": text}}:
                    said.append(text.rstrip("\n"))
        reply = self.client.get_shell_msg(timeout=120)["content"]
        text = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(said))
        return Ran(reply["status"] != "ok", text, reply.get("payload", []))
