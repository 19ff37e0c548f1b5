"""Imports run one way, from the commands down to the formulas."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"__main__", "cli", "flows", "tasks", "demo"},
    {"api", "reports", "runs", "mail", "monitor", "replay", "audit"},
    {"pipeline", "result"},
    {"forecast"},
    {"portfolio"},
    {"scoring", "ingest"},
    {"workers"},
    {"stats", "schemas"},
    {"settings", "universe", "text", "arrays", "errors"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
FACADES = {"__init__.py", "stats/__init__.py"}  # they only pass on the public names
HOOK = "stats/display.py imports edgesieve.reports.notebook"  # lazily, for a result to show itself
SOURCES = {
    path.relative_to(base).as_posix(): path
    for base, folders in [(ROOT / "src/edgesieve", "."), (ROOT, "flows tasks schemas reports")]
    for folder in folders.split()
    for path in (base / folder).rglob("*.py")
}


def imports(node):
    """The dotted names that the code imports when it runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


@pytest.fixture(scope="module")
def edges():
    return [
        (name, name.split("/")[0].removesuffix(".py"), imported.split("."))
        for name, path in SOURCES.items()
        if name not in FACADES
        for imported in imports(ast.parse(path.read_text(encoding="utf-8")))
    ]


def test_no_module_imports_from_a_layer_above_it(edges):
    upward = [
        f"{name} imports {'.'.join(parts)}"
        for name, room, parts in edges
        if parts[0] == "edgesieve" and parts[1] != "__version__" and DEPTH[parts[1]] < DEPTH[room]
    ]
    assert upward == [HOOK]


def test_only_flows_and_tasks_import_prefect(edges):
    assert {room for _, room, parts in edges if parts[0].startswith("prefect")} == {
        "flows",
        "tasks",
    }
