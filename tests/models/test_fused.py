"""The fused training loop equals the plain code, and stands aside when a student changes it."""

import copy
import json
import shutil

import numpy as np
import torch

import sat_model
from sat_model import model
from sat_model.catalog import locate
from sat_model.storage.checkpoint import load_checkpoint
from sat_model.training import loop
from sat_model.training.trainer import new_decoder
from sat_model.training.unroll import fused_path_agrees, unroll_by_steps
from tests.support.helpers import DOG, ROOT, run_python, small_recipe

CPU = torch.device("cpu")


def test_the_training_check_looks_at_gradients_and_dropout_as_well_as_values():
    class StopsGradients(model.Decoder):
        def f_att(self, keys, h):
            return super().f_att(keys, h.detach())

    class DropsMore(model.Decoder):
        def f_att(self, keys, h):
            return super().f_att(keys, self.drop(h, 0.1))

    decoder = new_decoder(small_recipe(), 9, 6)
    assert fused_path_agrees(decoder)
    for kind in (StopsGradients, DropsMore):
        edited = copy.deepcopy(decoder)
        edited.__class__ = kind
        assert not fused_path_agrees(edited)
    assert not fused_path_agrees(new_decoder(small_recipe(score="dot"), 9, 6))


def test_training_with_no_fast_runs_step_and_learns_the_same(squares, feature_cache, tmp_path, monkeypatch):
    recipe = small_recipe(**{name: 0.0 for name in vars(small_recipe()) if name.startswith("dropout")})
    calls, weights = [], []
    monkeypatch.setattr(loop, "fastest_precision", lambda _: "float32")
    monkeypatch.setattr(loop, "unroll_by_steps", lambda *inputs: calls.append(1) or unroll_by_steps(*inputs))
    for fast in (True, False):
        calls.clear()
        path = loop.train([squares], tmp_path / str(fast), recipe, cache=feature_cache, device="cpu", fast=fast)
        weights.append(load_checkpoint(path, CPU).decoder.state_dict())
        assert len(calls) == (0 if fast else 8)
    torch.testing.assert_close(*weights, atol=1e-3, rtol=0)


STUDENTS_PROGRAM = """
import json, pathlib, sys
import sat_model
from sat_model.training.loop import train
from sat_model.training.recipe import Recipe
data, cache, checkpoint, photo, recipe = sys.argv[1:]
train([pathlib.Path(data)], pathlib.Path("run"), Recipe(**json.loads(recipe)), cache=pathlib.Path(cache), device="cpu")
print(sat_model.load(checkpoint, device="cpu").follow(photo, "a dog").to_json())
"""


def test_editing_model_py_changes_training_and_captions(captioner, squares, feature_cache, tmp_path):
    source = shutil.copytree(ROOT / "sat_model", tmp_path / "sat_model") / "model.py"
    additive = "torch.tanh(keys[:, None] + query[:, :, None]) @ self.v"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace(additive, "query @ keys.transpose(1, 2)"), encoding="utf-8")
    arguments = (squares, feature_cache, locate("soft-0"), DOG, json.dumps(vars(small_recipe())))
    result = run_python("-c", STUDENTS_PROGRAM, *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "so training runs the plain code" in result.stderr

    edited = sat_model.CaptionTrace.from_json(result.stdout)
    decoder = copy.deepcopy(captioner).decoder
    annotations = decoder.annotate(captioner.encode(DOG).features)
    query = decoder.W_h(decoder.initial_state(annotations.a).h)[0, 0]
    np.testing.assert_allclose(edited.alpha[0].ravel(), (annotations.keys[0] @ query).softmax(0), atol=1e-3)
    original = loop.train([squares], tmp_path / "original", small_recipe(), cache=feature_cache, device="cpu")
    theirs, ours = (load_checkpoint(path, CPU).decoder for path in (tmp_path / "run" / "run.safetensors", original))
    assert torch.equal(theirs.v, new_decoder(small_recipe(), len(ours.E), 448, 64).v.half().float())  # never used
    assert not torch.equal(theirs.v, ours.v)
    assert (theirs.W_a.weight - ours.W_a.weight).abs().max() > 1e-3
