"""What the lesson says of the shipped models, step by step."""

import json
from itertools import pairwise

import numpy as np

import sat_model
from sat_model.catalog import ASSETS, DEFAULT_MODEL

from .helpers import EXAMPLES

STEPS = {step["title"]: step for step in json.loads((ASSETS / "lesson.json").read_bytes())}
ROWS, COLUMNS = np.indices((14, 14))
REGIONS = {"Top": ROWS < 7, "Bottom": ROWS >= 7}
KITTEN = (ROWS >= 1) & (ROWS <= 8) & (COLUMNS >= 2)  # its box, model-labelled: 49% of the photo


def setting(title):
    """The step, its model and photo, the model's own caption, and the index of the step's word."""
    step = STEPS[title]
    model, photo = sat_model.load(step["model"], device="cpu"), EXAMPLES / f"{step['example']}.jpg"
    return step, model, photo, model.caption(photo), step["word"] - 1


def test_it_looks_at_the_cat():
    *_, trace, word = setting("One map per word")
    assert trace.words[word] == "cat"
    assert trace.alpha[word][KITTEN].sum() > 0.9


def test_the_map_moves_off_the_cat_and_the_gate_opens_for_content():
    *_, trace, word = setting("The map moves")
    assert trace.text.endswith("on top of a red carpet")
    assert trace.words[word] == "carpet"
    assert trace.alpha[word][KITTEN].sum() < 0.5
    gate = {word: trace.beta[np.equal(trace.words, word)].max() for word in trace.words}
    assert min(gate["cat"], gate["red"]) > max(gate["a"], gate["and"], gate["on"])


def test_one_cell_is_enough_for_giraffes():
    _, hard, photo, trace, word = setting("Soft and hard")
    followed = hard.follow(photo, sat_model.load(DEFAULT_MODEL, device="cpu").caption(photo).text)
    assert "giraffe" in trace.text
    assert followed.words[word] == followed.alternatives[word][0][0] == "giraffes"


def test_lambda_flattens_the_maps():
    _, _, photo, trace, word = setting("What λ does")
    entropies = [each.entropy[word] for each in sat_model.compare(photo, trace.text, device="cpu")[:4]]
    assert all(a < b for a, b in pairwise(entropies))


def test_a_lie_has_the_same_map_and_a_low_probability():
    step, model, photo, trace, word = setting("Tell it a lie")
    lie = model.follow(photo, step["sentence"])
    assert (lie.words[word], trace.words[word]) == ("dog", "cat")
    np.testing.assert_allclose(lie.alpha[word], trace.alpha[word], atol=1e-5)
    assert np.exp(lie.log_prob[word]) < np.exp(trace.log_prob[word]) / 10


def test_steering_takes_the_guitar_away():
    step, model, photo, trace, word = setting("Steer it")
    steered = model.steer(photo, trace, word, REGIONS[step["region"]])
    assert trace.text in step["question"]
    assert ("guitar" in steered.words, "man" in steered.words) == (False, True)


def test_the_failure_is_still_a_failure():
    *_, trace, word = setting("An honest failure")
    assert trace.words[word] == "man"
    assert trace.text.endswith("holding a football")


def test_blocking_the_cat_does_not_remove_it():
    step, model, photo, trace, word = setting("Is the map an explanation?")
    assert "cat" in model.steer(photo, trace, word, REGIONS[step["region"]]).words
