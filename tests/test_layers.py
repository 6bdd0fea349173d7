"""Imports run one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imports_by_part():
    """A part is textcat_utils, or a module or sub-package directly under autograde."""

    def part(dotted):
        package, name, *_ = *dotted.split("."), ""
        return {"autograde": name, "textcat_utils": package}.get(package)

    graph = {}
    for path in [*ROOT.glob("autograde/**/*.py"), *ROOT.glob("textcat_utils/**/*.py")]:
        own, names = part(".".join(path.relative_to(ROOT).with_suffix("").parts)), []
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names += [home + alias.name for alias in node.names]
        graph.setdefault(own, set()).update(set(map(part, names)) - {own, None})
    return graph


def test_no_import_runs_backwards():
    graph = imports_by_part()
    order = list(TopologicalSorter(graph).static_order())  # raises, and names any cycle
    assert order.index("sandbox") < order.index("grading") < order.index("course")
    assert graph["textcat_utils"] == set()
    assert graph["sandbox"] == {"errors", "limits", "textcat_utils", "tuning"}
