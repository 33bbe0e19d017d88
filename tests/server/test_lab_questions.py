"""Sharpness, hiding, self-attention and the beam's other captions, as the page asks for them."""

import numpy as np
import pytest

from sat_model import CaptionTrace, random_region
from tests.support.helpers import DOG

SOURCE = {"example": "dog"}
PAINTED = [60 <= cell < 100 for cell in range(196)]
HIDE = {"source": SOURCE, "model": "soft-0", "beam": 3, "painted": PAINTED, "seed": 1}


@pytest.mark.parametrize("sharpness", [0, 3])
def test_sharpening_reruns_the_model_and_is_recorded(visitor, captioner, trace, sharpness):
    given = CaptionTrace.from_dict(visitor.ask("sharpen", source=SOURCE, model="soft-0", beam=3, sharpness=sharpness))
    assert (given.words, given.decoding.sharpness) == (captioner.caption(DOG, sharpness=sharpness).words, sharpness)
    powered = trace.alpha[0].astype(float) ** sharpness  # The first word's scores depend on no earlier map.
    np.testing.assert_allclose(given.alpha[0], powered / powered.sum(), atol=1e-3)


def test_hiding_answers_for_the_painted_cells_and_for_a_control(visitor, captioner):
    answer, region = visitor.ask("hide", **HIDE), np.reshape(PAINTED, (14, 14))
    for name, cells in (("after", region), ("control", random_region(region, 1))):
        given, expected = CaptionTrace.from_dict(answer[name]), captioner.hide(DOG, cells)
        assert (given.words, given.decoding.hidden) == (expected.words, tuple(np.flatnonzero(cells)))
        assert not given.alpha[:, cells].any()


@pytest.mark.parametrize("part", ["after", "control"])
def test_one_part_can_be_asked_for_with_only_its_region_seen(visitor, part):
    answer, region = visitor.ask("hide", **HIDE, only=True, part=part), np.reshape(PAINTED, (14, 14))
    seen = region if part == "after" else random_region(region, 1)
    assert list(answer) == [part]
    assert answer[part]["hidden"] == np.flatnonzero(~seen).tolist()


def test_self_attention_is_row_major_and_each_head_sums_to_one(visitor, captioner):
    answer = visitor.ask("self_attention", source=SOURCE, cell=33)
    weights = np.array(answer["weights"])
    np.testing.assert_allclose(weights.sum(-1) + answer["class_token"], 1, atol=5e-3)
    np.testing.assert_allclose(
        weights[..., 14 * 2 + 7], captioner.self_attention(DOG, 33).weights[..., 2, 7], rtol=0.02
    )


def test_each_caption_is_a_path_through_the_tree_and_ends_with_its_score(visitor, trace):
    answer = visitor.ask("beam_search", source=SOURCE, model="soft-0", beam=3)
    assert answer["captions"][0]["text"] == trace.text
    scores = [caption["score"] for caption in answer["captions"]]
    assert scores == sorted(scores, reverse=True)
    for number, caption in enumerate(answer["captions"]):
        path = [branch for branch in answer["branches"] if number in branch["captions"]]
        assert [branch["word"] for branch in path] == caption["words"]
        assert path[-1]["score"] == pytest.approx(caption["score"], abs=1e-3)


@pytest.mark.parametrize(
    ("question", "asked", "message"),
    [
        ("hide", {**HIDE, "painted": [True] * 196}, "whole photo is hidden"),
        ("hide", {**HIDE, "painted": PAINTED[1:]}, "list of 196 booleans"),
        ("hide", {**HIDE, "painted": ["no"] * 196}, "list of 196 booleans"),
        ("hide", {**HIDE, "seed": -1}, "The seed must be"),
        ("hide", {**HIDE, "part": "before"}, "The part must be"),
        ("sharpen", {"source": SOURCE, "model": "soft-0", "sharpness": -1}, "harpness"),
        ("self_attention", {"source": SOURCE, "cell": 196}, "from 0 to 195"),
        ("beam_search", {"source": SOURCE, "beam": 21}, "from 1 to 20"),
        ("beam_search", {"source": SOURCE, "model": "other"}, "no model named"),
    ],
)
def test_a_bad_question_is_explained(visitor, question, asked, message):
    with pytest.raises(RuntimeError, match=message):
        visitor.ask(question, **asked)
