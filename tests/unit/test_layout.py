"""Imports run one way, every library is declared, and the page comes up before torch."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from tests.support.helpers import DOG, ROOT, run_python

STATIC = ROOT / "viz_app" / "static"
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in ("sat_model", "viz_app", "tests")
    for file in (ROOT / package).rglob("*.py")
}


def python_imports(module):
    file = FILES[module]
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{source}.{alias.name}") in FILES else source for alias in node.names)


def viewer_name(file):
    return ".".join(file.resolve().relative_to(STATIC.parent).with_suffix("").parts)


IMPORTS = {module: set(python_imports(module)) for module in FILES} | {
    viewer_name(file): {
        viewer_name(file.parent / path) for path in re.findall(r'"(\.[^"]+\.js)"', file.read_text(encoding="utf-8"))
    }
    for file in STATIC.rglob("*.js")
    if file.parent.name != "bundle"
}
MAY_NOT_IMPORT = {
    "sat_model": ("viz_app", "gradio", "matplotlib"),
    "sat_model.data": ("sat_model.training", "sat_model.evaluation"),
    "sat_model.evaluation": ("sat_model.training",),
    "viz_app": ("torch", "torchvision", "transformers"),
    "viz_app.export": ("viz_app.server", "viz_app.commands"),
    "viz_app.server": ("viz_app.export", "viz_app.commands"),
    "viz_app.figures": ("viz_app.server", "viz_app.export", "viz_app.commands"),
    "tests": ("benchmarks",),
    "static.core": ("static.views", "static.widgets", "static.draw", "static.backends"),
    "static.draw": ("static.views", "static.widgets", "static.backends"),
    "static.widgets": ("static.views", "static.backends"),
}


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("package", MAY_NOT_IMPORT)
def test_imports_run_one_way(package):
    imports = [(module, name) for module in IMPORTS if within(module, package) for name in IMPORTS[module]]
    assert imports
    assert [(module, name) for module, name in imports if within(name, *MAY_NOT_IMPORT[package])] == []


def test_no_modules_import_each_other():
    source = {module: IMPORTS[module] for module in FILES if within(module, "sat_model", "viz_app")}
    assert "sat_model.model" in TopologicalSorter(source).static_order()  # A cycle raises an error that names it.


def test_every_library_that_the_source_imports_is_declared():
    extras = (ROOT / "pyproject.toml").read_text().partition("[project.optional-dependencies]")[2].partition("dev =")[0]
    declared = set(re.findall(r"([\w-]+)>=", (ROOT / "requirements.txt").read_text() + extras))
    used = {name.split(".")[0] for module in FILES if not within(module, "tests") for name in IMPORTS[module]}
    libraries = used - sys.stdlib_module_names - {"sat_model", "viz_app", "spaces"}  # A ZeroGPU Space brings `spaces`.
    installed = {"skimage": ["scikit-image"], **packages_distributions()}  # Python 3.10 does not find them all.
    assert {installed.get(name, [name])[0].lower().replace("_", "-") for name in libraries} - declared == set()


STAGES = {
    "from viz_app.cli import build_parser; build_parser()": [],
    "import viz_app.server.ui": ["gradio"],
    f"import sat_model; sat_model.load().caption({str(DOG)!r})": ["gradio", "torch"],
}


def test_the_command_the_page_and_a_first_caption_import_only_the_slow_libraries_that_they_need():
    slow = {"gradio", "matplotlib", "skimage", "torch", "torchvision", "transformers"}
    script = "\n".join(f"import sys; {stage}; print(*sorted({slow} & set(sys.modules)))" for stage in STAGES)
    assert [line.split() for line in run_python("-c", script).stdout.splitlines()] == list(STAGES.values())
