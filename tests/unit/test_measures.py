from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocoevalcap.bleu.bleu import Bleu

from sat_model.data.datasets import Example
from sat_model.data.entities import read_sentences
from sat_model.data.naming import Named, Subjects, read_names, read_subjects, side_by_side
from sat_model.evaluation import attention, naming, removal
from sat_model.evaluation.captions import bleu, bleu_counts
from sat_model.evaluation.intervals import bootstrap
from sat_model.evaluation.kinds import CLAIMED_BY
from sat_model.evaluation.suite import Scores
from tests.support.helpers import write_entities

CAPTIONS = ["a dog runs on grass", "two men ride bikes"]
REFERENCES = [("a brown dog runs on the grass", "a dog runs on grass today"), ("two men ride bikes down a long hill",)]
EXAMPLES = [Example(Path("x.jpg"), texts) for texts in REFERENCES]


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


def test_bleu_equals_pycocoevalcaps_and_the_brevity_penalty_can_be_left_out():
    theirs, _ = Bleu(4).compute_score(dict(enumerate(map(list, REFERENCES))), {n: [c] for n, c in enumerate(CAPTIONS)})
    counts = bleu_counts(CAPTIONS, EXAMPLES)
    assert [bleu(counts, order, True) / 100 for order in (1, 2, 3, 4)] == pytest.approx(theirs)
    assert bleu(counts, 4, True) < 60
    assert bleu(counts, 4, False) == pytest.approx(100)


def test_every_subject_must_be_named(tmp_path):
    (tmp_path / "subjects.csv").write_text("image,subjects,split\n1.jpg,cat|kitten; Hot dog;,val\n2.jpg,owl,test\n")
    ((_, subjects),) = read_subjects(tmp_path, "val")
    assert naming.names_all("two kittens and a hot dog", subjects)
    assert not naming.names_all("a cat and a dog", subjects)


@pytest.mark.parametrize(
    ("caption", "reference", "invented"),
    [
        ("two puppies on a couch", "a dog on a sofa", set()),
        ("a cat and two dogs", "a kitten sleeps", {"dog"}),
        ("a hot dog and a teddy bear", "a plate", {"hot dog", "teddy bear"}),
        ("an orange cat at a train station", "a cat", set()),
        ("a man on a surfboard", "a surfer", set()),
        ("a woman by a train car", "a train", {"person"}),
    ],
)
def test_an_invented_object_is_a_kind_that_no_reference_has(caption, reference, invented):
    assert len(CLAIMED_BY) == 80
    assert naming.invented_objects(caption, ["a photo", reference]) == invented


def test_doubling_is_not_the_searchs_rule():
    doubled = ["a yellow and yellow bus", "a gray couch and a grey sofa", "a horse with horses", "in a a park"]
    fine = ["a black dog and a brown dog", "a man and a woman", "two cats side by side"]
    assert list(filter(naming.doubles, doubled + fine)) == doubled


def test_gender_is_judged_only_where_the_references_agree():
    women, men = ["a woman", "a girl", "two ladies", "a dog"], ["a boy"] * 3
    photos = [
        ("a man", women),
        ("a man and a woman", women),
        ("a person", men),
        ("a man", women[1:]),
        ("a woman and a man", women + men),
    ]
    captions, references = zip(*photos, strict=True)
    assert naming.gender_errors(captions, references) == {
        "women": {"wrong": 1, "photos": 2},
        "men": {"wrong": 0, "photos": 1},
    }
    assert naming.couples(captions, references) == {"said": 2, "unsupported": 1}


def test_pictures_side_by_side_are_of_two_kinds_in_the_order_of_their_subjects(tmp_path):
    photos = []
    for number, colour in enumerate(["red", "red", "red", "blue", "blue"]):
        Image.new("RGB", (50, 30), colour).save(tmp_path / f"photo{number}.png")
        photos.append(Named(tmp_path / f"photo{number}.png", "objects", (colour,)))
    pictures = side_by_side(photos, tmp_path)
    assert len(pictures) == 2
    for photo, subjects in pictures:
        seen = [{0: "red", 2: "blue"}[np.argmax(Image.open(photo).getpixel((x, 100)))] for x in (111, 112)]
        assert [name for (name,) in subjects] == seen != seen[::-1]


def test_each_named_noun_is_held_to_its_own_half():
    alpha = np.zeros((6, 14, 14))
    alpha[2, 3, 6], alpha[2, 3, 7], alpha[5, 9, 6], alpha[5, 9, 7] = 0.25, 0.75, 0.5, 0.5
    pictures = [Subjects(Path(), (("cat",), ("hot dog",)))] * 3
    captions = ["a hot dog and a cat", "a hot dog", "a table"]
    assert attention.own_half([[alpha.reshape(6, -1)]] * 3, captions, pictures).tolist() == [[1.25, 2], [0.75, 1]]


def test_a_paired_difference_is_clear_where_the_two_intervals_overlap():
    difficulty = np.random.default_rng(0).normal(50, 30, 200)
    better, worse = Scores({}, {}), Scores({}, {})
    better.add_mean("set", "cider", values=difficulty + np.resize([1, 3], 200))
    worse.add_mean("set", "cider", values=difficulty)
    assert better.entry["set"]["cider"]["low"] < worse.entry["set"]["cider"]["high"]
    gain = better.minus(worse)["set"]["cider"]
    assert 1.8 < gain["low"] < gain["value"] == 2 < gain["high"] < 2.2
