"""Imports within gdlib point one way. Lazy imports, and those inside functions, count too."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support import ROOT

# A layer may import only from itself and from those before it. "core" is gdlib/*.py.
LAYERS = [
    "lessons",
    "support",
    "problems",
    "core",
    "panels",
    "labs",
    "exercises",
    "diagnosis",
    "tables",
    "publishing",
    "commands",
]
# gdlib/__init__.py only lists the public names, lazily, and __main__.py only calls the command.
ENTRY_POINTS = {"gdlib", "gdlib.__main__"}


def get_module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def get_layer_index(module):
    package = module.split(".")[1]
    return LAYERS.index(package if (ROOT / "gdlib" / package).is_dir() else "core")


def find_imports(path, modules):
    """Yield each of `modules` that the file at `path` imports."""
    package = get_module_name(path.parent)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from modules & {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                yield from modules & {submodule if submodule in modules else source}


def build_import_graph():
    """Return the modules that each module of gdlib imports, without the entry points."""
    paths = {get_module_name(path): path for path in ROOT.glob("gdlib/**/*.py")}
    modules = paths.keys() - ENTRY_POINTS
    return {module: set(find_imports(paths[module], modules)) for module in modules}


def test_no_module_imports_a_higher_layer():
    graph = build_import_graph()
    assert {"gdlib.trace", "gdlib.problems", "gdlib.support.validation"} <= graph["gdlib.descent"]
    upward_imports = [
        f"{module} imports {imported}"
        for module, imports in graph.items()
        for imported in imports
        if get_layer_index(imported) > get_layer_index(module)
    ]
    assert upward_imports == []


def test_modules_have_no_import_cycle():
    graph = build_import_graph()
    assert set(TopologicalSorter(graph).static_order()) == graph.keys()  # a cycle raises
