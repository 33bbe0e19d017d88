"""What the lesson says of the shipped models, step by step. The boxes are model-labelled."""

import base64
import json
import re
from collections import Counter
from itertools import pairwise

import numpy as np
from PIL import Image, ImageOps

import sat_model
from sat_model.catalog import ASSETS, DEFAULT_MODEL
from tests.support.helpers import EXAMPLES
from viz_app.examples import shipped_examples

STEPS = {step["id"]: step for step in json.loads((ASSETS / "lesson.json").read_bytes())}


def box(top, bottom, left, right):
    cells = np.zeros((14, 14), dtype=bool)
    cells[top : bottom + 1, left : right + 1] = True
    return cells


OWL, BRANCH = box(3, 9, 7, 10), box(9, 11, 1, 8) | box(6, 10, 9, 11)
CUP, COFFEE, TABLE = box(0, 10, 4, 9), box(3, 6, 5, 8), ~(box(0, 13, 4, 9) | box(4, 10, 2, 10))
LEFT = box(0, 13, 0, 6)
CAT, BEE, GIRAFFES = box(2, 9, 2, 13), box(3, 10, 2, 6), box(2, 12, 6, 11)
JACKET, HELMET = box(5, 13, 0, 9), box(9, 13, 7, 13)


class Setting:
    """A step's photo, or an example, with the default model's caption of it."""

    def __init__(self, name):
        self.step = STEPS.get(name, {"example": name})
        self.model, self.photo = sat_model.load(DEFAULT_MODEL, device="cpu"), EXAMPLES / f"{self.step['example']}.jpg"
        self.trace = self.model.caption(self.photo)

    @property
    def word(self):
        return self.trace.words.index(self.step["word"])

    def looks_at(self, word, cells):
        """Whether the cells get most of the word's attention, and clearly more than their even share."""
        return self.trace.alpha[self.trace.words.index(word)][cells].sum() > max(0.5, 1.25 * cells.mean())


def half_share(alpha):
    return (np.searchsorted(np.sort(alpha, axis=None)[::-1].cumsum(), 0.5) + 1) / alpha.size


def test_the_page_opens_on_two_things_of_which_only_attention_names_both():
    setting = Setting(shipped_examples()[0].id)
    assert setting.looks_at("owl", OWL) and setting.looks_at("branch", BRANCH)
    assert "owl" not in sat_model.load("no-attention", device="cpu").caption(setting.photo).words


def test_a_question_quotes_the_words_before_the_steps_own():
    setting = Setting("what-if")
    assert f"“{' '.join(setting.trace.words[: setting.word])} …”" in setting.step["question"]


def test_it_looks_at_the_owl():
    assert Setting("model").looks_at("owl", OWL)


def test_for_the_branch_the_query_changes_and_the_map_moves():
    setting = Setting("query")
    assert setting.looks_at("branch", BRANCH)
    assert not setting.looks_at("owl", BRANCH)
    owl, branch = (
        setting.model.open_step(setting.photo, setting.trace, setting.trace.words.index(word))
        for word in ("owl", "branch")
    )
    assert not np.allclose(owl.query, branch.query, atol=0.1)


def test_the_map_moves_from_the_cup_to_the_coffee_to_the_table():
    setting = Setting("moves")
    assert [setting.looks_at(*pair) for pair in (("cup", CUP), ("coffee", COFFEE), ("table", TABLE))] == [True] * 3


def test_without_attention_it_says_bird_until_the_background_is_cut_away():
    setting, model = Setting("why"), sat_model.load("no-attention", device="cpu")
    words = model.caption(setting.photo).words
    assert "bird" in words and "owl" not in words and "owl" in setting.trace.words
    assert "owl" in model.caption(Image.open(setting.photo).crop((440, 100, 880, 630))).words


def test_the_map_jumps_from_the_cat_on_the_left_to_the_dog_on_the_right():
    setting = Setting("two")
    assert setting.looks_at("cat", LEFT) and setting.looks_at("dog", ~LEFT)
    assert setting.trace.words.index("cat") < setting.trace.words.index("dog")
    mirrored = setting.model.caption(ImageOps.mirror(Image.open(setting.photo))).words
    assert mirrored.index("dog") < mirrored.index("cat"), "left to right is a habit"


def test_training_takes_it_from_nowhere_and_babble_to_the_cat():
    setting = Setting("learning")
    record = json.loads((ASSETS / "lab" / "learning.json").read_bytes())
    first, *_, last = record["examples"][setting.step["example"]]["snapshots"]

    def alpha(snapshot):
        levels = np.frombuffer(base64.b64decode(snapshot["maps"]), np.uint8).reshape(-1, 14, 14)[setting.word]
        return levels.astype(float) ** 2 / (levels.astype(float) ** 2).sum()

    assert (record["model"]["weights"], record["snapshots"][0]["step"]) == (setting.trace.model.weights, 0)
    assert half_share(alpha(first)) > 0.3
    assert alpha(first)[CAT].sum() < 0.6 < 0.8 < alpha(last)[CAT].sum()
    assert not {"a", "cat"} & set(first["own"].split())
    assert "cat" in last["own"].split()


def test_cells_on_the_bee_and_on_the_petals_give_different_words():
    setting = Setting("what-if")
    by_cell = setting.model.what_if(setting.photo, setting.trace, setting.word).by_cell
    words = np.array([ranking[0][0] for ranking in by_cell]).reshape(14, 14)
    assert Counter(words[BEE]).most_common(1)[0][0] == "bee"
    assert np.isin(words[box(6, 12, 6, 12)], ("purple", "pink")).mean() > 1 / 3


def test_one_cell_is_enough_for_giraffes(hard):
    setting = Setting("hard")
    assert "giraffes" in hard.caption(setting.photo).words
    assert hard.follow(setting.photo, setting.trace.text).alternatives[setting.word][0][0] == "giraffes"


def test_a_drawn_cell_is_often_rewarded_and_often_not(hard):
    setting = Setting("reward")
    result = hard.what_if(setting.photo, hard.follow(setting.photo, setting.trace.text), setting.word)
    rewards = np.subtract(result.said_by_cell, result.said_soft)
    assert min(result.alpha.ravel()[way * rewards > 0.005].sum() for way in (1, -1)) > 0.25


def test_lambda_evens_out_the_caption_by_as_much_as_the_lesson_says_and_spreads_the_map():
    setting = Setting("lambda")
    traces = sat_model.compare(setting.photo, setting.trace.text, device="cpu")[:4]
    first_noun = setting.trace.words.index("dog")
    uneven = [np.abs(trace.alpha.mean(0) - 1 / 196).sum() / 2 for trace in traces]
    assert [trace.model.lam for trace in traces] == [0, 0.3, 1, 10]
    assert all(a < b for a, b in pairwise(half_share(trace.alpha[first_noun]) for trace in traces))
    assert uneven == sorted(uneven, reverse=True)
    assert re.findall(r"\d+%", setting.step["answer"]) == [f"{uneven[0]:.0%}", f"{uneven[-1]:.0%}"]


def test_a_lie_has_the_same_map_and_a_low_probability():
    setting = Setting("lie")
    trace, lie = setting.trace, setting.model.follow(setting.photo, setting.step["sentence"])
    word = lie.words.index("dog")
    assert trace.words[word] == "cat"
    assert setting.looks_at("cat", CAT)
    np.testing.assert_allclose(lie.alpha[word], trace.alpha[word], atol=1e-5)
    assert lie.log_prob.argmin() == word
    assert np.exp(lie.log_prob[word]) < np.exp(trace.log_prob[word]) / 10


def test_the_giraffes_survive_blocking_but_not_hiding():
    setting = Setting("hide")
    runs = [map(int, run.split("-")) for run in setting.step["region"].split(".")]
    assert [cell for first, last in runs for cell in range(first, last + 1)] == np.flatnonzero(GIRAFFES).tolist()
    assert "giraffe" in setting.model.steer(setting.photo, setting.trace, 0, ~GIRAFFES).words
    assert "giraffe" not in setting.model.hide(setting.photo, GIRAFFES).text


def test_a_cell_of_sky_reads_the_giraffes():
    setting = Setting("transformer")
    cell, layer = setting.step["cell"], setting.step["layer"] - 1
    read = setting.model.self_attention(setting.photo, cell).weights[layer].sum(0).reshape(14, 14)
    assert not GIRAFFES.flat[cell]
    assert read[GIRAFFES].sum() / read.sum() > 0.5 > GIRAFFES.mean()


def test_the_failure_is_still_a_failure():
    setting = Setting("failure")
    assert "man" in setting.trace.words and "woman" not in setting.trace.words
    assert setting.looks_at("jacket", JACKET) and setting.looks_at("helmet", HELMET)


def test_deleting_the_top_cells_costs_a_word_only_a_little():
    scores = json.loads((ASSETS / "scores.json").read_bytes())["models"][0]
    deletion = scores["deletion"]
    assert scores["name"] == DEFAULT_MODEL
    assert deletion["random"]["high"] < deletion["attended"]["low"]
    assert deletion["attended"]["value"] < deletion["probability"]["value"] / 4
