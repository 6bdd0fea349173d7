"""The grader's version follows its code, and not what is said about the code."""

import ast

import pytest

from autograde.common.files import PACKAGE
from autograde.grading.version import code_only

SOURCE = '"""About."""\n\n\ndef f(x):\n    """Add."""\n    return x + "#1"  # why\n'


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("# why", '# it\'s "because"\n    # and more', True),
        ("Add.", "Add one.\n\n    More # words.\n    ", True),
        ("About.", "Other.", True),
        ("#1", "#2", False),
        ("x + ", "x * ", False),
    ],
)
def test_only_a_change_of_code_counts(old, new, same):
    assert (code_only(SOURCE.replace(old, new)) == code_only(SOURCE)) == same


def test_no_code_of_the_grader_is_taken_for_a_comment():
    for path in [*PACKAGE.glob("[agr]*/**/*.py"), *PACKAGE.parent.glob("textcat_utils/**/*.py")]:
        source = path.read_text("utf-8")
        kept = code_only(source)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name | ast.Attribute) and node.lineno == node.end_lineno:
                assert (node.id if isinstance(node, ast.Name) else node.attr) in kept, path
