"""Programs written against release 1.0 keep working.

released/interface.json lists its public names and flags.
In a signature, `*name` is keyword-only and `name=` is optional.
"""

import inspect
import json
from functools import reduce
from importlib import import_module

import pytest

from viz_app.cli import main

from .helpers import ROOT

RELEASED = json.loads((ROOT / "tests" / "released" / "interface.json").read_bytes())


@pytest.mark.parametrize("path", RELEASED["modules"])
def test_released_names_take_the_released_arguments(path):
    module = import_module(path)
    for name, parameters in RELEASED["modules"][path].items():
        thing = reduce(getattr, name.split("."), module)
        if parameters is None:
            continue
        signature, released = inspect.signature(thing), parameters.split()
        by_position = [word.strip("=") for word in released if not word.startswith("*")]
        by_keyword = {word.strip("*="): None for word in released if word.startswith("*")}
        assert list(signature.bind(*by_position, **by_keyword).arguments)[: len(by_position)] == by_position, name
        signature.bind(**{word.strip("*"): None for word in released if not word.endswith("=")})


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_released_flags_are_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(RELEASED["flags"][command].split()) <= set(capsys.readouterr().out.replace(",", " ").split())


def test_an_old_path_is_the_same_module_as_the_new_one():
    assert import_module("viz_app.guard") is import_module("viz_app.server.guard")
