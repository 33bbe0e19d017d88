"""The fast paths equal the plain code, and stand aside when a student changes it."""

import copy
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import sat_model
from sat_model import model
from sat_model.catalog import locate
from sat_model.speed.decoder import FastDecoders
from sat_model.storage.checkpoint import load_checkpoint
from sat_model.training.plain import fused_path_agrees, unroll_by_steps
from sat_model.training.trainer import new_decoder
from tests.support.helpers import DOG, MODELS, ROOT, run_python, small_recipe

CPU = torch.device("cpu")


def twins(captioner, name="soft-0", **config):
    """A private copy of a model on the fast path, and one with the same decoder on the plain path."""
    checkpoint = load_checkpoint(locate(name), CPU)
    checkpoint.decoder.config = replace(checkpoint.decoder.config, **config)
    return [sat_model.Captioner(checkpoint, captioner.photos, fast) for fast in (True, False)]


def assert_same(first, second):
    assert (first.words, first.model, first.decoding) == (second.words, second.model, second.decoding)
    assert np.array_equal(first.location, second.location)
    for name in ("alpha", "beta", "log_prob"):
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), atol=1e-4)


@pytest.mark.parametrize(("name", "score"), [("soft-0", "additive"), ("hard", "additive"), ("soft-0", "dot")])
def test_the_fast_path_is_used_and_gives_what_step_gives(captioner, name, score):
    fast, plain = twins(captioner, name, score=score)
    assert isinstance(fast.path.stepper(), FastDecoders)
    assert plain.path.stepper() is plain.decoder
    assert not any(map(callable, vars(fast.decoder).values()))
    assert_same(fast.caption(DOG, seed=1), plain.caption(DOG, seed=1))


@pytest.mark.parametrize("sentence", [None, "a dog on a xylophonist"])
def test_all_models_as_one_batch_give_what_each_gives_alone(captioner, sentence, monkeypatch):
    sizes, step = set(), FastDecoders.step
    together = [sat_model.load(name, device="cpu") for name in MODELS]
    monkeypatch.setattr(FastDecoders, "step", lambda self, *inputs: sizes.add(len(self.models)) or step(self, *inputs))
    for name, trace in zip(MODELS, sat_model.compare(DOG, sentence, models=together, seed=2), strict=True):
        plain = twins(captioner, name)[1]
        assert_same(trace, plain.follow(DOG, sentence, seed=2) if sentence else plain.caption(DOG, seed=2))
    assert sizes == {len(MODELS)}


def halve_scores(decoder, keys, h, f_att=model.Decoder.f_att):
    return f_att(decoder, keys, h) / 2


NOTEBOOK_EDITS = {
    "weights": lambda decoder, patch: (decoder.T_z.weight.zero_(), decoder.E.mul_(1.001)),
    "weights, behind autograd's back": lambda decoder, patch: decoder.L_z.weight.data.zero_(),
    "two words swapped": lambda decoder, patch: decoder.E.index_copy_(0, torch.tensor([3, 900]), decoder.E[[900, 3]]),
    "class": lambda decoder, patch: patch.setattr(model.Decoder, "f_att", halve_scores),
    "instance": lambda decoder, patch: setattr(decoder, "f_att", lambda keys, h: halve_scores(decoder, keys, h)),
    "constant": lambda decoder, patch: patch.setattr(model, "EMBEDDING_GAIN", 2.0),
    "hook": lambda decoder, patch: decoder.W_h.register_forward_hook(lambda _, __, query: -query),
}


@pytest.mark.parametrize("edit", NOTEBOOK_EDITS)
def test_an_edit_after_loading_reaches_the_captions_and_marks_them(captioner, edit, monkeypatch):
    fast, plain = twins(captioner)
    before = fast.follow(DOG, "a dog runs")
    NOTEBOOK_EDITS[edit](fast.decoder, monkeypatch)
    after = fast.follow(DOG, "a dog runs")
    assert_same(after, plain.follow(DOG, "a dog runs"))
    assert np.abs(after.log_prob - before.log_prob).max() > 1e-3
    assert (before.model.edited, after.model.edited, fast.info.edited) == (False, True, True)
    assert sat_model.CaptionTrace.from_json(sat_model.compare(DOG, models=fast)[0].to_json()).model.edited


def test_the_mark_goes_when_the_edit_is_undone_and_a_hook_sees_only_real_steps(captioner):
    fast, seen = twins(captioner)[0], []
    original, fast.decoder = fast.decoder, copy.deepcopy(fast.decoder)
    assert not fast.info.edited
    fast.decoder.v.neg_()
    assert fast.info.edited
    fast.decoder = original
    with original.W_h.register_forward_hook(lambda *_: seen.append(1)):
        assert len(fast.follow(DOG, "a dog").words) == len(seen)
    assert not fast.caption(DOG).model.edited and isinstance(fast.path.stepper(), FastDecoders)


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
    from sat_model.training import loop, plain

    recipe = small_recipe(**{name: 0.0 for name in vars(small_recipe()) if name.startswith("dropout")})
    calls, weights = [], []
    monkeypatch.setattr(plain, "unroll_by_steps", lambda *inputs: calls.append(1) or unroll_by_steps(*inputs))
    for fast in (True, False):
        calls.clear()
        path = loop.train([squares], tmp_path / str(fast), recipe, cache=feature_cache, device="cpu", fast=fast)
        weights.append(load_checkpoint(path, CPU).decoder.state_dict())
        assert len(calls) == (3 if fast else 8)  # the check's three passes, or every update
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
    from sat_model.training.loop import train

    source = shutil.copytree(ROOT / "sat_model", tmp_path / "sat_model") / "model.py"
    additive = "torch.tanh(keys[:, None] + query[:, :, None]) @ self.v"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace(additive, "query @ keys.transpose(1, 2)"), encoding="utf-8")
    arguments = (squares, feature_cache, locate("soft-0"), DOG, json.dumps(vars(small_recipe())))
    result = run_python("-c", STUDENTS_PROGRAM, *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "so training runs the plain code" in result.stderr
    assert "so the plain code runs" in result.stderr

    edited = sat_model.CaptionTrace.from_json(result.stdout)
    annotations = captioner.decoder.annotate(captioner.encode(DOG).features)
    query = captioner.decoder.W_h(captioner.decoder.initial_state(annotations.a).h)[0, 0]
    np.testing.assert_allclose(edited.alpha[0].ravel(), (annotations.keys[0] @ query).softmax(0), atol=1e-3)
    original = train([squares], tmp_path / "original", small_recipe(), cache=feature_cache, device="cpu")
    theirs, ours = (load_checkpoint(path, CPU).decoder for path in (tmp_path / "run" / "run.safetensors", original))
    assert torch.equal(theirs.v, new_decoder(small_recipe(), len(ours.E), 448, 64).v.half().float())  # never used
    assert not torch.equal(theirs.v, ours.v)
    assert (theirs.W_a.weight - ours.W_a.weight).abs().max() > 1e-3
