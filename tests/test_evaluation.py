import shutil
from pathlib import Path

import numpy as np
import pytest
from pycocoevalcap.bleu.bleu import Bleu

from sat_model.catalog import locate
from sat_model.data.datasets import Example
from sat_model.data.entities import read_sentences
from sat_model.evaluation import attention
from sat_model.evaluation.captions import MeteorScorer, bleu, bleu_counts
from sat_model.evaluation.report import bootstrap, evaluate

from .helpers import CAT, DOG

CAPTIONS = ["a dog runs on grass", "two men ride bikes"]
REFERENCES = [("a brown dog runs on the grass", "a dog runs on grass today"), ("two men ride bikes down a long hill",)]
EXAMPLES = [Example(Path("x.jpg"), texts) for texts in REFERENCES]


def write_entities(folder, name, sentence):
    """In a 280×140 photo, entity 1 is the top right quarter and entity 2 is everything."""
    boxes = {1: (141, 1, 280, 70), 2: (1, 1, 280, 140)}
    things = "".join(
        f"<object><name>{entity}</name><bndbox><xmin>{a}</xmin><ymin>{b}</ymin><xmax>{c}</xmax><ymax>{d}</ymax>"
        "</bndbox></object>"
        for entity, (a, b, c, d) in boxes.items()
    )
    annotation = f"<annotation><size><width>280</width><height>140</height></size>{things}</annotation>"
    for path, text in {f"Annotations/{name}.xml": annotation, f"Sentences/{name}.txt": sentence}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)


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
        write_entities(tmp_path, name, "[/EN#1/animals An animal] plays")
    (tmp_path / "captions.csv").write_text("image,caption,split\n1.jpg,a dog in the grass,val\n2.jpg,a cat plays,val\n")
    monkeypatch.setenv("PATH", "")
    messages = []
    scores = evaluate(
        [tmp_path],
        [locate("soft-0")],
        entities=tmp_path,
        cache=tmp_path / "cache",
        device="cpu",
        report=messages.append,
    )
    (model,) = scores["models"]
    assert "METEOR was left out" in messages[-1]
    assert model["captions"][tmp_path.name]["cider"]["value"] > 0
    assert model["deletion"]["attended"]["value"] > abs(model["deletion"]["random"]["value"])
    assert scores["controls"]["uniform"]["correctness"]["value"] == 0.25
