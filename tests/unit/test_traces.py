"""Traces of anyone's maps, and what a stored trace may hold."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from sat_model import CaptionTrace, SatError
from tests.support.helpers import file_bytes, hot_cell_trace

PHOTO, WORDS = Image.new("RGB", (160, 90)), ["A", "Dog", "a"]


def maps(*shape):
    alpha = np.random.default_rng(0).random((3, *shape))
    return alpha / alpha.reshape(3, -1).sum(1).reshape(3, *[1] * len(shape))


@pytest.mark.parametrize("grid", [(7, 7), (9, 16), (27, 27), (1, 64)])
def test_any_grid_is_kept_through_a_file_and_nothing_is_invented(grid):
    made = CaptionTrace.from_maps(PHOTO, WORDS, maps(*grid).reshape(3, -1), grid=grid, model="mine")
    trace = CaptionTrace.from_json(made.to_json(photo=True))
    np.testing.assert_array_equal(trace.alpha, maps(*grid).astype("f4"))
    assert (trace.text, trace.grid, trace.model.name, trace.photo) == ("A Dog a", grid, "mine", made.photo)
    assert not trace.normalised and not trace.truncated
    assert {trace.beta, trace.log_prob, trace.alternatives, trace.decoding, trace.score} == {None}


@pytest.mark.parametrize("given", [lambda t: t.requires_grad_(), lambda t: t.bfloat16(), list, torch.Tensor.tolist])
def test_tensors_and_lists_are_maps_too_and_are_normalised(given):
    trace = CaptionTrace.from_maps(PHOTO, "a dog runs", given(torch.tensor(5 * maps(4, 4))))
    np.testing.assert_allclose(trace.alpha, maps(4, 4), rtol=1e-2)
    assert CaptionTrace.from_json(trace.to_json()).normalised


@pytest.mark.parametrize(
    ("words", "alpha", "grid", "cause"),
    [
        (WORDS, -maps(7, 7), None, "'A' has negative values"),
        (WORDS, maps(7, 7) * np.array([1, np.nan, 1])[:, None, None], None, "'Dog' has values that are not finite"),
        (WORDS, 0 * maps(7, 7), None, "zero everywhere"),
        (WORDS[:2], maps(7, 7), None, "2 words and 3 maps"),
        (WORDS, maps(50), 7, "class token"),
        (WORDS, maps(197), None, "class token"),
        (WORDS, maps(49), None, r"grid=\(rows, columns\) is needed"),
        (WORDS, maps(48), (7, 7), "48 values, and a grid of 7×7 has 49"),
        (WORDS, maps(9, 16), (16, 9), "9×16 values"),
        (WORDS, maps(65, 2), None, "from 1 to 64, not 65"),
        (WORDS, maps(6, 7, 7), None, "layers and heads"),
        (WORDS, [[1], [1, 2], [3]], 1, "the same shape"),
        ([4, 5, 6], maps(7, 7), None, "Decode token numbers"),
        (["a"] * 62, np.ones((62, 2, 2)), None, "62 words"),
    ],
)
def test_bad_maps_are_refused_with_their_cause(words, alpha, grid, cause):
    with pytest.raises(SatError, match=cause):
        CaptionTrace.from_maps(PHOTO, words, alpha, grid)


def test_a_map_is_upsampled_to_the_upright_original_and_not_to_its_small_copy():
    exif, alpha = Image.Exif(), np.ones((3, 4, 2))
    exif[0x0112], alpha[1, 3, 0] = 6, 9
    made = CaptionTrace.from_maps(file_bytes(Image.new("L", (3200, 1600)), exif=exif), WORDS, alpha)
    found = CaptionTrace.from_json(made.to_json()).upsampled("dog")
    assert found.shape == (3200, 1600)
    assert [found[2800, 400], found[400, 1200], found[2800, 800]] == pytest.approx([9 / 16, 1 / 16, 5 / 16], abs=1e-3)


def test_a_word_is_its_number_or_its_text():
    trace = CaptionTrace.from_maps(PHOTO, WORDS, maps(2, 2))
    assert [trace.step_of(word) for word in (1, -1, "A", "a", "DOG")] == [1, 2, 0, 2, 1]
    for word, cause in ((3, "from -3 to 2"), ("cat", "not among this caption's words: A, Dog, a")):
        with pytest.raises(SatError, match=cause):
            trace.upsampled(word)


def test_a_label_a_credit_and_a_screen_are_stored():
    notes = {"label": "Control", "credit": "CC0", "screen": {"look": "veil"}}
    again = CaptionTrace.from_json(replace(hot_cell_trace(0, 0), **notes).to_json())
    assert {name: getattr(again, name) for name in notes} == notes


@pytest.mark.parametrize(
    "damage",
    [
        {"beta": None},
        {"label": ["x"]},
        {"screen": {"look": 3}},
        {"screen": ["look"]},
        {"photo_size": [0, 5]},
        {"normalised": "yes"},
        {"alpha": np.full((2, 7, 7), 1 / 49).tolist()},
        {"decoding": {"steering": [], "sharpness": -1}},
    ],
)
def test_a_damaged_trace_is_refused(damage):
    with pytest.raises(SatError, match="damaged trace"):
        CaptionTrace.from_json(json.dumps(hot_cell_trace(0, 0).to_dict() | damage))
