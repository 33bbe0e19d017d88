"""What is done to the shipped models' training data: words taken out, and pictures of two subjects added."""

import numpy as np
import pytest
from PIL import Image

from sat_model import DataError
from sat_model.data.datasets import Example, load_dataset
from sat_model.data.judgements import without_judgements
from sat_model.data.stitching import SIDE, subject_phrase, write_stitched

THINGS = {"a red ball": (255, 0, 0), "a green pear": (0, 255, 0), "a blue car": (0, 0, 255)}


@pytest.mark.parametrize(
    ("caption", "kept"),
    [
        ("an asian woman holds an umbrella", "a woman holds an umbrella"),
        ("a fat old man on a bench", "an old man on a bench"),
        ("an african american boy and a dark skinned girl", "a boy and a girl"),
        ("a black young man with a black dog", "a young man with a black dog"),
        ("a bald eagle on an american flag", "a bald eagle on an american flag"),
        ("the man is homeless", ""),
        ("two asians in a park", ""),
    ],
)
def test_words_that_judge_a_person_go_and_the_sentence_stays_whole(caption, kept):
    assert without_judgements(caption.split()) == kept.split()


@pytest.mark.parametrize(
    ("caption", "phrase"),
    [
        ("a woolly sheep with long ears", "a woolly sheep"),
        ("a close up of an alligator resting on sand", "an alligator"),
        ("a black and white dog lying down", "a black and white dog"),
        ("a man playing a trumpet", None),
        ("a large kitchen with bar stools", None),
        ("a cat and a dog on a bed", None),
    ],
)
def test_the_subject_is_the_first_noun_phrase_if_it_is_one_thing(caption, phrase):
    assert subject_phrase(caption) == phrase


@pytest.fixture
def things(tmp_path):
    for phrase, colour in THINGS.items():
        Image.new("RGB", (60, 40), colour).save(tmp_path / f"{phrase}.png")
    return [Example.of(tmp_path / f"{phrase}.png", [f"{phrase} on a table"]) for phrase in THINGS]


def test_captions_run_from_left_to_right_and_the_seam_moves(things, tmp_path):
    write_stitched(things, tmp_path / "out", 20)
    pictures, seams = load_dataset(tmp_path / "out").splits["train"], []
    for picture in pictures:
        channel = np.asarray(Image.open(picture.photo))[SIDE // 2].argmax(-1)
        (caption,) = picture.captions
        assert caption.startswith(list(THINGS)[channel[0]]) and caption.endswith(list(THINGS)[channel[-1]])
        seams.append(np.mean(channel == channel[0]))
    assert len(pictures) == 20 and 0.3 < min(seams) < 0.42 and 0.58 < max(seams) < 0.7


def test_one_kind_of_thing_and_a_folder_in_use_are_refused(things, tmp_path):
    with pytest.raises(DataError, match="two kinds"):
        write_stitched(things[:1], tmp_path / "out", 2)
    with pytest.raises(DataError, match="not an empty folder"):
        write_stitched(things, tmp_path, 2)
