"""A user's own small data, folder and models: what is fitted to them, and what is never lost."""

import shutil

import pytest

import sat_model
from sat_model import CheckpointError
from sat_model.catalog import describe, read_header
from sat_model.comparisons import line_up
from sat_model.data.trained_on import found_in, perceptual_hash
from sat_model.photos import open_photo
from sat_model.training import loop
from tests.support.helpers import EXAMPLES, SMALL, small_recipe, stop_at, write_squares

SIZES = {name: value for name, value in SMALL.items() if name != "min_count"} | {"epochs": 1}


def captioned(folder, captions):
    photos = dict(write_squares(folder, len(captions)))
    rows = [f"{photo},{caption},train\n" for photo, caption in zip(photos, captions, strict=True)]
    (folder / "captions.csv").write_text("image,caption,split\n" + "".join(rows))
    return folder


def test_in_a_small_set_every_word_joins_and_long_captions_fit(train, tmp_path, said):
    data = captioned(tmp_path / "data", ["a dog waits", "a cow " + "and more " * 15])
    header = read_header(train("fitted", SIZES, data))
    assert {"dog", "waits", "cow"} < set(header["vocabulary"])
    assert header["recipe"]["max_words"] == 32
    assert not any("--m" in line for line in said)
    train("given", SIZES | {"max_words": 20, "min_count": 2}, data)
    assert "1 of 2 captions are cut at 20 words (--max-words), and never end." in said
    assert "8.6% of the words occur fewer than 2 times (--min-count), and become <unk>." in said


def test_judgements_are_dropped_only_when_asked(train, tmp_path):
    data = captioned(tmp_path / "data", ["an asian man sits", "a man who is fat"])
    kept = read_header(train("kept", SIZES, data))
    dropped = read_header(train("dropped", SIZES | {"drop_judgements": True}, data))
    assert {"asian", "fat"} < set(kept["vocabulary"])
    assert (set(dropped["vocabulary"][3:]), dropped["training"]["photos"]) == ({"a", "man", "sits"}, 1)


def test_a_fine_tune_learns_a_new_word_for_its_own_kind_of_photo_alone(train, tmp_path, said, monkeypatch):
    data = captioned(tmp_path / "data", ["a quokka on a white background"] * 12)
    new_photo = shutil.move(data / "11.jpg", tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(0, patch)
        train("mine", {}, data, start_from="soft-0")
    model = sat_model.load(train("mine", {}, data, start_from="soft-0"), device="cpu")
    assert "quokka" in model.caption(new_photo).words
    assert not any("quokka" in model.caption(EXAMPLES / f"{name}.jpg").words for name in ("dog", "coffee", "owl"))
    assert line_up([model.info]).labels == {"mine": "soft-0 fine-tuned"}
    before, after = said[said.index("0.jpg (trained on)") + 1 :][:2]
    assert ("quokka" in before, "quokka" in after) == (False, True)


def test_a_checkpoint_knows_its_training_photos_and_its_parents(train, tmp_path):
    def known(checkpoint):
        found = found_in(read_header(checkpoint)["trained_on"], [photo.digest for photo in photos], hashes)
        return {photo.name for photo in photos if photo.digest in found}

    photos = [open_photo(path) for path in EXAMPLES.glob("*.jpg")]
    hashes = [perceptual_hash(photo.decode()) for photo in photos]
    first, data = (captioned(tmp_path / name, ["a photo"]) for name in ("first", "data"))
    shutil.copy(EXAMPLES / "owl.jpg", first / "0.jpg")
    shutil.copy(EXAMPLES / "kitten.jpg", data / "0.jpg")
    parent = train("parent", small_recipe(epochs=1, attention="none"), first)
    child = train("child", {"epochs": 1, "rehearse": 0}, data, start_from=parent)
    assert (known(parent), known(child)) == ({"owl.jpg"}, {"owl.jpg", "kitten.jpg"})
    assert (describe(child).started_from, describe(child).attention) == ("parent", "none")

    shutil.copy(child, parent)
    with pytest.raises(CheckpointError, match="it started from parent"):
        train("child", {"epochs": 1, "rehearse": 0}, data, start_from=parent)


@pytest.mark.parametrize("name", ["curve.csv", "run.safetensors"])
def test_a_users_own_file_is_replaced_only_by_force(train, tmp_path, name):
    (file := tmp_path / "run" / name).parent.mkdir()
    file.write_bytes(b"week,marks")
    with pytest.raises(CheckpointError, match=f"{name} exists"):
        train("run", small_recipe(epochs=1))
    assert file.read_bytes() == b"week,marks"
    train("run", small_recipe(epochs=1), force=True)
    assert file.read_bytes() != b"week,marks"


@pytest.mark.parametrize("scores", [[1.0, 2.0], [2.0, 1.0]])
def test_a_deleted_checkpoint_is_written_again_as_it_was(train, monkeypatch, scores):
    monkeypatch.setattr(loop.Run, "_validate", lambda run: scores[len(run.curve)])
    path = train("run", small_recipe())
    before = path.read_bytes()
    path.unlink()
    assert train("run", small_recipe()).read_bytes() == before
