import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pycocoevalcap.bleu.bleu import Bleu

from sat_model.catalog import locate
from sat_model.data.datasets import Example
from sat_model.data.entities import read_sentences
from sat_model.data.naming import read_names
from sat_model.evaluation import attention, naming, removal
from sat_model.evaluation.captions import MeteorScorer, bleu, bleu_counts
from sat_model.evaluation.report import bootstrap, evaluate
from tests.support.helpers import CAT, DOG, write_entities

CAPTIONS = ["a dog runs on grass", "two men ride bikes"]
REFERENCES = [("a brown dog runs on the grass", "a dog runs on grass today"), ("two men ride bikes down a long hill",)]
EXAMPLES = [Example(Path("x.jpg"), texts) for texts in REFERENCES]


def test_bleu_equals_pycocoevalcaps_and_the_brevity_penalty_can_be_left_out():
    theirs, _ = Bleu(4).compute_score(dict(enumerate(map(list, REFERENCES))), {n: [c] for n, c in enumerate(CAPTIONS)})
    counts = bleu_counts(CAPTIONS, EXAMPLES)
    assert [bleu(counts, order, True) / 100 for order in (1, 2, 3, 4)] == pytest.approx(theirs)
    assert bleu(counts, 4, True) < 60
    assert bleu(counts, 4, False) == pytest.approx(100)


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_prefers_the_right_caption():
    meteor = MeteorScorer()
    assert meteor(CAPTIONS, EXAMPLES) > 20 > meteor(CAPTIONS[::-1], EXAMPLES)


def test_correctness_takes_the_best_word_and_pointing_the_last(tmp_path):
    write_entities(tmp_path, "7", "[/EN#1/animals A dog] in [/EN#2/scene a field] with [/EN#3/other joy] .")
    sentences = [read_sentences(tmp_path, Path("7_abc.jpg"))]
    assert [phrase.words for phrase in sentences[0][0].phrases] == [slice(0, 2)]
    alpha = np.zeros((8, 14, 14))
    alpha[0, 2, 10], alpha[0, 10, 2] = 0.8, 0.2
    alpha[1, 2, 10], alpha[1, 10, 2] = 0.3, 0.7
    assert attention.box_scores([[alpha.reshape(8, -1)]], sentences).tolist() == [[0.8, 0, 1]]
    np.testing.assert_allclose(
        attention.box_scores(attention.fixed_maps("uniform", sentences), sentences), [[0.25, 0.25, 1]]
    )


def test_the_bootstrap_interval_matches_the_standard_error():
    rows = np.random.default_rng(1).normal(5, 2, 400)
    interval = bootstrap(rows, np.mean)
    assert interval["high"] - interval["low"] == pytest.approx(2 * 1.96 * 2 / 20, rel=0.15)


def test_a_whole_evaluation_without_java(tmp_path, monkeypatch):
    for photo, name in ((DOG, "1"), (CAT, "2")):
        shutil.copy(photo, tmp_path / f"{name}.jpg")
        write_entities(tmp_path, name, f"[/EN#1/animals A {'dog' if photo == DOG else 'cat'}] plays")
    (tmp_path / "captions.csv").write_text("image,caption,split\n1.jpg,a dog in the grass,val\n2.jpg,a cat plays,val\n")
    (tmp_path / "more").mkdir()
    shutil.copy(DOG, tmp_path / "more" / "3.jpg")
    (tmp_path / "more" / "only-train.txt").write_text("image,caption,split\n3.jpg,a dog,train\n")
    (tmp_path / "names.csv").write_text(
        "image,label,words,split\n1.jpg,dog,dog|german shepherd,val\n2.jpg,piano,piano,val\n"
    )
    monkeypatch.setenv("PATH", "")
    messages = []
    scores = evaluate(
        [tmp_path / "captions.csv", tmp_path / "more" / "only-train.txt"],
        [locate("soft-0")],
        entities=tmp_path,
        names=tmp_path,
        cache=tmp_path / "cache",
        device="cpu",
        report=messages.append,
    )
    (model,) = scores["models"]
    assert "METEOR was left out" in messages[-1]
    assert model["captions"][tmp_path.name]["cider"]["value"] > 0
    assert model["deletion"]["attended"]["value"] > abs(model["deletion"]["random"]["value"])
    assert scores["controls"]["uniform"]["correctness"]["value"] == 0.25
    assert "more has no readable photos in its val split, and is left out." in messages
    assert (model["naming"]["objects"]["value"], model["naming"]["objects"]["photos"]) == (0.5, 2)
    assert model["removal"]["photos"] >= 1


def test_ctrl_c_during_meteor_leaves_no_lock_for_its_destructor_to_wait_on(monkeypatch):
    monkeypatch.setenv("PATH", "")
    scorer, lock = MeteorScorer(), threading.Lock()

    def interrupted(*_):
        lock.acquire()
        raise KeyboardInterrupt

    scorer._meteor = SimpleNamespace(lock=lock, compute_score=interrupted)
    with pytest.raises(KeyboardInterrupt):
        scorer(CAPTIONS, EXAMPLES)
    assert not lock.locked()


def test_a_caption_is_scored_in_the_references_tokens():
    counts = bleu_counts(["a dog 's t-shirt"], [Example.of(Path("x.jpg"), ["A dog's T-shirt."])])
    assert bleu(counts, 4, True) == pytest.approx(100)


def test_each_photo_gets_the_next_ones_maps_repeated_to_its_length():
    first, second = np.arange(6.0).reshape(3, 2), np.array([[7.0, 8], [9, 10]])
    swapped = attention.another_photos_maps([[first], [], [second, second[:1]]])
    assert [[alpha.tolist() for alpha in photo] for photo in swapped] == [
        [[[7, 8], [9, 10], [7, 8]]],
        [],
        [[[0, 1], [2, 3]], [[0, 1]]],
    ]


def test_spread_is_entropy_and_the_penalty_above_its_floor():
    uniform, staring = np.full((2, 4), 0.25), np.array([[1.0, 0, 0, 0]] * 2)
    # Staring: the penalty is (1 − 2)² + 3 × 1² = 4, and its floor is (4 − 2)² / 4 = 1.
    np.testing.assert_allclose(attention.spread_scores([[uniform, staring], [staring]]), [[np.log(4), 0, 1], [0, 3, 1]])


def test_the_region_and_the_removal_target_come_from_a_boxed_phrases_last_word(tmp_path):
    write_entities(tmp_path, "7", "[/EN#1/animals A brown dog] runs")
    sentences = read_sentences(tmp_path, Path("7.jpg"))
    alpha = np.zeros((5, 196))
    alpha[2, :4] = 0.1, 0.3, 0.25, 0.35
    assert attention.region_sizes([[alpha]], [sentences]).tolist() == [[2 / 196, 1]]
    target = removal.find_target(0, "a brown dog sits", sentences)
    assert (target.noun, target.cells.sum(), target.cells.reshape(14, 14)[:7, 7:].all()) == ("dog", 49, True)
    assert removal.find_target(0, "a brown cat", sentences) is None


def test_naming_takes_whole_words_and_counts_women_and_men_apart(tmp_path):
    rows = ["cat,cat|kitten"] * 2 + ["bus,bus", "bottle,wine bottle"]
    rows += ["portrait of a woman,woman|girl"] * 3 + ["portrait of a man,man|boy"]
    table = "".join(f"{number}.jpg,{row},val\n" for number, row in enumerate(rows))
    (tmp_path / "names.csv").write_text(f"image,label,words,split\n{table}9.jpg,cat,cat,test\n")
    captions = ["two kittens", "some cattle", "red buses", "a wine bottle", "a woman", "a man", "a person", "a boy"]
    photos = read_names(tmp_path, "val")
    assert naming.named_objects(captions, photos).tolist() == [1, 0, 1, 1]
    assert naming.portrait_counts(captions, photos) == {
        "women": {"wrong": 1, "right": 1, "photos": 3},
        "men": {"wrong": 0, "right": 1, "photos": 1},
    }
