"""Traces of anyone's maps, and what a stored trace may hold."""

import io
import json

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
        (WORDS, maps(1, 49), None, r"grid=\(rows, columns\) is needed"),
        (WORDS, maps(8, 49), None, "heads × cells"),
        (WORDS, maps(8, 49), 7, "layers and heads"),
        (WORDS, np.full((3, 32, 49), 1 / 49), None, "heads × cells"),
        (WORDS, maps(49), (7.0, 7), "whole numbers"),
        (WORDS, maps(7, 7) - 0.02, None, "positive part"),
        (WORDS, maps(6, 7, 7), None, "layers and heads"),
        (WORDS, [[1], [1, 2], [3]], 1, "the same shape"),
        ([4, 5, 6], maps(7, 7), None, "Decode token numbers"),
        (["a"] * 1001, np.ones((1001, 2, 2)), None, "1,001 words"),
    ],
)
def test_bad_maps_are_refused_with_their_cause(words, alpha, grid, cause):
    with pytest.raises(SatError, match=cause):
        CaptionTrace.from_maps(PHOTO, words, alpha, grid)


def peak(trace, word=0):
    """Where a word's map is largest, as (x, y) in the photo's pixels."""
    values = trace.upsampled(word)
    return tuple(np.argwhere(values >= 0.9 * values.max()).mean(0)[::-1] + 0.5)


def hot(rows, columns, row, column):
    return np.eye(1, rows * columns, row * columns + column).reshape(1, rows, columns)


@pytest.mark.parametrize("shape", [(3, 1, 144), (1, 3, 144), (3, 144, 1), (3, 1, 9, 16), (1, 1, 3, 9, 16)])
@pytest.mark.parametrize("grid", [(9, 16), torch.tensor([9, 16]), list(torch.tensor([9, 16]))])
def test_spare_axes_are_dropped_and_a_grid_may_be_in_tensors(shape, grid):
    trace = CaptionTrace.from_maps(PHOTO, WORDS, maps(9, 16).reshape(shape), grid)
    np.testing.assert_allclose(trace.alpha, maps(9, 16), rtol=1e-6)


@pytest.mark.parametrize(
    "tokens",
    [
        ["A", "Ġca", "fÃ", "©", "Ġdog", ".", "<|im_end|>"],
        ["▁A", "▁ca", "f", "é", "▁dog", ".", "<|im_end|>"],
        ["A", " ca", "f", "é", " dog", ".", "<|im_end|>"],
        ["A", "ca", "##f", "##é", "dog", "##.", "<|im_end|>"],
        ["A</w>", "ca", "fÃ", "©</w>", "dog", ".</w>", "<|im_end|>"],
        ["A", "ca@@", "f@@", "é", "dog@@", ".", "<|im_end|>"],
    ],
)
def test_tokens_are_joined_into_words_and_punctuation_adds_nothing_to_a_map(tokens):
    trace = CaptionTrace.from_maps(PHOTO, tokens, np.eye(7, 9), 3, share=[0, 0.1, 0.2, 0.6, 0.5, 1, 0])
    assert trace.words == ("A", "café", "dog.", "<|im_end|>")
    np.testing.assert_allclose(trace.alpha[1].flat[1:4], 1 / 3)
    assert trace.alpha[trace.step_of("dog")].flat[4] == 1
    assert CaptionTrace.from_json(trace.to_json()).share == pytest.approx([0, 0.3, 0.5, 0])


def test_a_script_without_spaces_is_not_one_word():
    assert CaptionTrace.from_maps(PHOTO, ["▁一只", "猫", "。"], maps(2, 2)).words == ("一只", "猫。")


def test_an_empty_map_has_no_peak_and_a_long_answer_is_kept():
    trace = CaptionTrace.from_maps(PHOTO, ["word"] * 1000, np.eye(1000, 4), 2)
    again = CaptionTrace.from_json(trace.to_json())
    assert again.alpha[[0, 999]].reshape(2, 4).tolist() == [[1, 0, 0, 0], [0.25] * 4]


@pytest.mark.parametrize(
    ("alpha", "box", "place"),
    [
        (hot(90, 160, 20, 120), None, (120.5, 20.5)),  # as fine as the photo
        (hot(9, 9, 1, 0), (35, 0, 125, 90), (40, 15)),  # a centre crop
        (hot(16, 16, 4, 2), (0, -35, 160, 125), (25, 10)),  # padded to a square
    ],
)
def test_a_fine_grid_or_a_box_keeps_the_peak_in_its_place(alpha, box, place):
    trace = CaptionTrace.from_maps(PHOTO, "dog", alpha, box=box)
    assert peak(trace) == pytest.approx(place, abs=1.5)
    assert ("only part" in trace.note) == (box == (35, 0, 125, 90))


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (200, 0, 300, 90), (90, 0, 10, 90), (0, 0, 160), "middle"])
def test_a_box_that_is_no_part_of_the_photo_is_refused(box):
    with pytest.raises(SatError, match="`box`"):
        CaptionTrace.from_maps(PHOTO, WORDS, maps(7, 7), box=box)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_maps_turn_upright_with_the_pil_image_that_the_model_saw(orientation):
    stored, exif = Image.new("L", (160, 90)), Image.Exif()
    stored.paste(255, (20, 10, 30, 20))
    exif[0x0112] = orientation
    trace = CaptionTrace.from_maps(Image.open(io.BytesIO(file_bytes(stored, exif=exif))), "spot", hot(9, 16, 1, 2))
    assert Image.open(io.BytesIO(trace.photo)).getpixel(peak(trace))[0] > 200


@pytest.mark.parametrize(("alpha", "grid"), [(maps(192), (16, 12)), (maps(16, 12), None), (maps(16, 36), None)])
def test_a_grid_that_may_be_on_its_side_gets_a_warning(alpha, grid):
    with pytest.warns(UserWarning, match="swapped") as caught:
        CaptionTrace.from_maps(Image.new("RGB", (80, 60)), WORDS, alpha, grid)
    assert caught[0].filename == __file__


def test_a_map_is_upsampled_to_the_upright_original_and_not_to_its_small_copy():
    exif, alpha = Image.Exif(), np.ones((3, 4, 2))
    exif[0x0112], alpha[1, 3, 0] = 6, 9
    with pytest.warns(UserWarning, match="EXIF orientation"):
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


DAMAGE = {
    "newer format": [{"version": 99}],
    "not a sat-trace": [{"format": "other"}],
    "its words": [{"words": ["dog"] * 2000}, {"words": "dog"}],
    "one 14×14 map": [{"alpha": "x"}, {"alpha": np.full((2, 7, 7), 1 / 49).tolist()}],
    "a word or name": [{"image": "x" * 20_000}, {"image": ["x"]}, {"variant": {"score": 1}}, {"screen": {"look": 3}}],
    "not text": [{"label": ["x"]}, {"note": 3}],
    "beta": [{"beta": [1]}, {"beta": None}],
    "must be a (whole )?number": [{"hidden": [196]}, {"photo_size": [0, 5]}],
    "sharpness": [{"decoding": {"steering": [], "sharpness": -1}}],
    "damaged trace": [{"model": {}}, {"photo": 7}, {"screen": ["look"]}, {"normalised": "yes"}, {"share": [0.5, 2]}],
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_trace_is_refused_with_its_cause(cause):
    for damage in DAMAGE[cause]:
        with pytest.raises(SatError, match=cause):
            CaptionTrace.from_json(json.dumps(hot_cell_trace(0, 0).to_dict() | damage))
