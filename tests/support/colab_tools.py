"""A kit on a web server, and a notebook as Colab saves it."""

import contextlib
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def published(folder):
    """The address of `folder`, on loopback."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def from_kit(kit, lesson, master, *, solve=True):
    notebook = json.loads((kit / "notebooks" / lesson / f"{master.name}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    for cell, answered in zip(notebook["cells"][1:], master.solved_version()["cells"], strict=True):
        if solve:
            cell["source"] = answered["source"]
    return notebook


def colab_saved(cells):
    """In nbformat 4.0, whose cells have no ids, with Colab's own ids and metadata."""
    saved = json.loads(json.dumps(cells))
    for number, cell in enumerate(saved):
        cell.pop("id", None)
        cell["source"] = cell["source"].splitlines(keepends=True)
        cell["metadata"]["id"] = f"Xy_{number:09}"
        if cell.get("outputs"):
            cell["metadata"] |= {"outputId": f"{number:08}", "colab": {"height": 52}}
    kernel = {"name": "python3", "display_name": "Python 3"}
    metadata = {"colab": {"provenance": []}, "kernelspec": kernel}
    notebook = {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": saved}
    return json.dumps(notebook, indent=2).encode()
