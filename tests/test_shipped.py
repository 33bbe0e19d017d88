"""The checkpoints, scores and stored examples that ship."""

import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import sat_model
from sat_model.catalog import ASSETS, read_header
from sat_model.files import sha256_of
from sat_model.trace import Decoding
from viz_app.examples import shipped_examples
from viz_app.scenes import Scene, compute_scene

from .helpers import DOG, EXAMPLES, MODELS

CHECKPOINTS = sat_model.find_checkpoints()
SCORES = json.loads((ASSETS / "scores.json").read_bytes())


def test_the_soft_models_differ_only_in_lambda_and_hard_began_as_soft_0():
    headers = [read_header(CHECKPOINTS[name]) for name in MODELS]
    assert [header["recipe"].pop("lam") for header in headers] == [0, 0.3, 1, 10, 0]
    shared = [(h["recipe"], h["vocabulary"], h["config"], h["training"]["data_digest"]) for h in headers[:4]]
    assert shared == [shared[0]] * 4
    assert len({header["weights"] for header in headers}) == 5
    assert headers[4]["training"]["started_from"]["weights"] == headers[0]["weights"]
    assert max(path.stat().st_size for path in CHECKPOINTS.values()) < 10**7


def test_the_scores_are_those_of_these_checkpoints_and_this_search():
    assert {m["name"]: m["sha256"] for m in SCORES["models"]} == {n: sha256_of(p) for n, p in CHECKPOINTS.items()}
    assert SCORES["split"] == "test"
    for setting in ("beam", "length_penalty", "block_repeats"):
        assert SCORES[setting] == getattr(Decoding, setting)


def test_the_penalty_falls_as_lambda_rises():
    measured = [model["penalty"]["value"] for model in SCORES["models"][:4]]
    live = [trace.excess_penalty for trace in sat_model.compare(DOG, "a dog stands in the grass", device="cpu")[:4]]
    for penalties in (measured, live):
        assert all(a > b for a, b in pairwise(penalties))


@pytest.mark.parametrize("example", shipped_examples(), ids=lambda example: example.id)
def test_a_stored_example_is_what_the_models_compute(example):
    stored = Scene.from_dict(example.stored_scene())
    live = compute_scene(example.path, [sat_model.load(name, device="cpu") for name in MODELS])
    for old, new in zip([*stored.own, *stored.shared], [*live.own, *live.shared], strict=True):
        assert (old.words, old.model, old.decoding) == (new.words, new.model, new.decoding)
        np.testing.assert_allclose(old.alpha, new.alpha, atol=2e-3)
    assert not Image.open(example.path).getexif()


@pytest.mark.parametrize("name", MODELS)
def test_real_photos_get_fitting_captions(name):
    model = sat_model.load(name, device="cpu")
    for photo, noun in {"dog": "dog", "kitten": "cat", "giraffes": "giraffe", "horses": "horse", "cow": "cow"}.items():
        assert noun in model.caption(EXAMPLES / f"{photo}.jpg").text


@pytest.mark.parametrize("name", ["soft-0", "hard"])
@pytest.mark.parametrize("swapped", [False, True])
def test_side_by_side_each_noun_pulls_attention_to_its_half(name, swapped):
    halves = [np.asarray(Image.open(EXAMPLES / f"{photo}.jpg").resize((300, 300))) for photo in ("cow", "coffee")]
    trace = sat_model.load(name, device="cpu").caption(np.hstack(halves[::-1] if swapped else halves))
    on_cow = trace.alpha[:, :, slice(7, 14) if swapped else slice(0, 7)].sum((1, 2))
    assert on_cow[trace.words.index("cow")] > 0.5 > on_cow[trace.words.index("cup")]
