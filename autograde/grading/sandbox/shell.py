"""The IPython shell that a student's cells run in, and what is kept of their output."""

import base64
import io
import re
import subprocess
import sys
import warnings
from types import ModuleType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import textcat_utils
from autograde.grading.sandbox.thread_pools import allow_thread_pools

MAX_PICTURES = 20  # per cell
MAX_PICTURE_BYTES = 500_000
MAX_STDERR = 5000  # characters, to hold against the course's pattern of what to ignore
MAY_BE_IPYTHON = re.compile(r"[%?]|!(?!=)|^\s*[!,;/]", re.MULTILINE)


class Capture:
    """A cell's text and pictures, in order and up to a limit."""

    def __init__(self, limit: int) -> None:
        self.outputs: list[dict[str, str]] = []
        self.room, self.pictures = limit, 0
        self.stderr = ""
        self.value = ""  # of the cell's last expression
        self.left_out: list[BaseException] = []  # the errors that the cell went on after

    def write(self, text: str) -> int:
        if self.room >= 0 and text:
            if not self.outputs or "text" not in self.outputs[-1]:
                self.outputs.append({"text": ""})
            self.outputs[-1]["text"] += text[: self.room]
            self.room -= len(text)
            if self.room < 0:
                self.outputs[-1]["text"] += "\n[The output is cut here.]\n"
        return len(text)

    def show(self, data: dict[str, Any]) -> None:
        png = data.get("image/png")
        if png is None:
            self.write(f"{data.get('text/plain', '')}\n")
        elif self.pictures < MAX_PICTURES and len(png) <= MAX_PICTURE_BYTES:
            self.pictures += 1
            self.outputs.append(
                {"png": png if isinstance(png, str) else base64.b64encode(png).decode()}
            )


class Stream(io.TextIOBase):
    """stdout or stderr. It outlives a cell, as a logger keeps the stream that it began with."""

    encoding = "utf-8"

    def __init__(self, shell: "Shell", *, is_stderr: bool) -> None:
        self.shell, self.is_stderr = shell, is_stderr

    def write(self, text: str) -> int:
        capture = self.shell.capture
        if self.is_stderr and len(capture.stderr) < MAX_STDERR:
            capture.stderr += text[:MAX_STDERR]
        return capture.write(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.capture.show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _ResultHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.capture.value = format_dict.get("text/plain", "")[:100]
        self.shell.capture.show(format_dict)


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Looking for magics token by token takes longer than most cells take to run."""
        plain = not MAY_BE_IPYTHON.search("".join(lines))
        return lines if plain else list(super().do_token_transforms(lines))


class Shell(InteractiveShell):
    """IPython, so that magics work, reporting each statement before it runs it."""

    capture = Capture(0)
    before_statement: Any = None  # returns whether to run it
    forgiving = False  # go on after a statement that may well work on the student's machine
    lost: frozenset[str] = frozenset()  # the names in such statements
    _depth = 0

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> Any:
        if self._depth == 0 and self.before_statement and not self.before_statement():
            return False
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, async_=async_)
        finally:
            self._depth -= 1
        if failed and self.forgiving and result and self._is_for_lack(result.error_in_exec):
            self.capture.left_out.append(result.error_in_exec)
            self.lost |= set(code_obj.co_names)
            result.error_in_exec = None
            return False
        return failed

    def _is_for_lack(self, error: BaseException | None) -> bool:
        """Of a library or its version, a file, the network, a keyboard or a magic."""
        if isinstance(error, NameError):
            return error.name in self.lost
        if isinstance(error, AttributeError):
            return isinstance(error.obj, ModuleType)
        return isinstance(error, ImportError | OSError | EOFError | UsageError)

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            assert process.stdout is not None
            while text := process.stdout.read(65536):
                self.capture.write(text)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """The reply names the error. IPython takes longer to format one than we take to grade."""

    showsyntaxerror = showindentationerror = showtraceback

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Keep no traceback in the history, for the same reason."""
        return {}

    def ask_exit(self) -> None:
        """`exit()` ends nothing."""

    def enable_gui(self, gui: Any = None) -> None:
        """Inline figures need no event loop."""


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = ["text/plain", "image/png"]
    shell = Shell.instance(
        config=config, display_pub_class=_Publisher, displayhook_class=_ResultHook
    )

    shell.input_transformer_manager = _Transformer()

    def no_installing(_line: str) -> None:
        print("Packages are not installed during grading.")

    for magic in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(no_installing, magic_name=magic)
    shell.register_magic_function(lambda _line: None, magic_name="matplotlib")  # we choose that

    def show_warning(message: Any, category: type, *where: Any, **more: Any) -> None:
        print(f"{category.__name__}: {message}")  # not to stderr, where it would fail a test

    warnings.showwarning = show_warning
    allow_thread_pools()
    shell.run_cell("def warm(): pass\nwarm(); del warm")  # what IPython sets up on first use
    # The judge does the work of `check`, out of the student's reach.
    for name in ("check", "hint", "progress", "blank_cell"):
        setattr(textcat_utils, name, lambda *_, **__: None)
    for name in [name for name in sys.modules if name.partition(".")[0] == "autograde"]:
        del sys.modules[name]
    sys.modules["autograde"] = None  # type: ignore[assignment]
    return shell
