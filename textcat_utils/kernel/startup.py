"""Installed in etc/ipython/startup/, so that a lesson can explain itself after a restart.

IPython runs this in the notebook's namespace as a kernel starts. It does nothing for a notebook
that is not a lesson.
"""


def _watch_a_lesson() -> None:
    import os
    from pathlib import Path

    try:
        notebook = Path(os.environ["JPY_SESSION_NAME"]).read_bytes()
    except (KeyError, OSError):
        return
    if b"textcat_utils" in notebook and b"start_lesson(" in notebook:
        from IPython import get_ipython

        from textcat_utils.kernel.watching import watch

        watch(get_ipython())


_watch_a_lesson()
del _watch_a_lesson
