"""Imports run one way, and the page comes up before torch."""

import ast

from tests.support.helpers import ROOT, run_python


def imported_by(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


def test_the_model_knows_nothing_of_the_display():
    assert {"torch", "gradio", "matplotlib", "viz_app"} & set(imported_by("sat_model")) == {"torch"}


def test_the_display_reaches_torch_only_through_the_model():
    assert {"torch", "torchvision", "sat_model"} & set(imported_by("viz_app")) == {"sat_model"}


def test_serving_does_not_import_torch_up_front():
    result = run_python(
        "-c", "import sys, sat_model.grid, viz_app.cli, viz_app.server.ui; print('torch' in sys.modules)"
    )
    assert result.stdout.strip() == "False"


def test_evaluation_and_data_know_nothing_of_training():
    program = "import sys, sat_model.evaluation.report; print([m for m in sys.modules if 'sat_model.training' in m])"
    assert run_python("-c", program).stdout.strip() == "[]"
