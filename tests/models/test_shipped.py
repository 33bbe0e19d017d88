"""The checkpoints, scores and stored examples that ship."""

import json
from itertools import pairwise, permutations

import numpy as np
import pytest
from PIL import Image

import sat_model
from sat_model.catalog import ASSETS, read_header
from sat_model.data.judgements import ALWAYS
from sat_model.storage.files import sha256_of
from sat_model.trace import Decoding
from tests.support.helpers import DOG, DOG_WORDS, EXAMPLES, MODELS
from viz_app.examples import code_digest, shipped_examples
from viz_app.scenes import Scene, compute_scene

CHECKPOINTS = sat_model.find_checkpoints()
SCORES = json.loads((ASSETS / "scores.json").read_bytes())
NOUNS = {
    "dog": DOG_WORDS,
    "kitten": {"cat", "kitten"},
    "giraffes": {"giraffe", "giraffes"},
    "horses": {"horse", "horses"},
    "cow": {"cow", "cows"},
    "coffee": {"cup", "coffee"},
}


def test_the_models_differ_only_in_lambda_or_attention_and_hard_began_as_soft_0():
    headers = [read_header(CHECKPOINTS[name]) for name in MODELS]
    assert [header["recipe"].pop("lam") for header in headers] == [0, 0.3, 1, 10, 0, 0]
    assert [header["recipe"].pop("attention") for header in headers] == ["soft"] * 4 + ["hard", "none"]
    shared = [(h["recipe"], h["vocabulary"], h["config"], h["training"]["data_digest"]) for h in headers]
    assert shared[:4] + shared[5:] == [shared[0]] * 5
    assert headers[0]["recipe"]["penalty_from_epoch"] == 1
    assert len({header["weights"] for header in headers}) == 6
    assert headers[4]["training"]["started_from"]["weights"] == headers[0]["weights"]
    assert max(path.stat().st_size for path in CHECKPOINTS.values()) < 9 * 10**6


def test_no_model_has_a_word_that_judges_a_person():
    words = {word for path in CHECKPOINTS.values() for word in read_header(path)["vocabulary"]}
    assert "woman" in words and not words & ALWAYS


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
    assert example.stored_scene()["code"] == code_digest()  # or the page would wait for torch. Run `make examples`.
    assert not Image.open(example.path).getexif()


@pytest.mark.parametrize("name", MODELS)
def test_real_photos_get_fitting_captions(name):
    model = sat_model.load(name, device="cpu")
    for photo, nouns in NOUNS.items():
        assert nouns & set(model.caption(EXAMPLES / f"{photo}.jpg").words)


def test_side_by_side_most_nouns_pull_attention_to_their_half(captioner, hard):
    halves = {photo: np.asarray(Image.open(EXAMPLES / f"{photo}.jpg").resize((300, 300))) for photo in NOUNS}
    on_own_half = {captioner: [], hard: []}
    for left, right in permutations(NOUNS, 2):
        pair = captioner.encode(np.hstack([halves[left], halves[right]]))
        for model, shares in on_own_half.items():
            trace = model.caption(pair)
            for photo, half in {left: slice(0, 7), right: slice(7, 14)}.items():
                named = [step for step, word in enumerate(trace.words) if word in NOUNS[photo]]
                shares += [trace.alpha[step, :, half].sum() for step in named[:1]]
    for shares in on_own_half.values():
        assert len(shares) >= 20
        assert np.mean(np.array(shares) > 0.5) >= 0.85  # Maps that ignored the photo would get half.
