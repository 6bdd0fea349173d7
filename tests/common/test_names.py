"""Each name in the code stands for one thing."""

import ast
from collections import Counter

from autograde.common.files import PACKAGE

# Lessons' content has a reference and figures of the same name for each topic.
SOURCES = [
    path
    for package in (PACKAGE, PACKAGE.parent / "textcat_utils")
    for path in package.rglob("*.py")
    if path.parent.name not in ("exercises", "reference", "figures")
]


def repeated(names):
    return {name for name, count in Counter(names).items() if count > 1}


def test_no_two_modules_share_a_name():
    names = [path.parent.name if path.stem == "__init__" else path.stem for path in SOURCES]
    # One collects from an LMS and one from a hub. Users' files name `autograde.kernel`.
    assert repeated(names) == {"collect", "kernel"}


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text("utf-8")) for path in SOURCES]
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert repeated(each.name for each in classes) == set()
