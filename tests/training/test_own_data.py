"""A user's own small data, folder and models: what is fitted to them, and what is never lost."""

import shutil

import pytest
import torch
from safetensors.torch import load_file

import sat_model
from sat_model import CheckpointError
from sat_model.catalog import describe, read_header
from sat_model.comparisons import line_up
from sat_model.data.datasets import load_dataset
from sat_model.data.trained_on import found_in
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


def test_a_checkpoint_knows_its_training_photos_and_its_parents(train, squares, tmp_path):
    splits = {
        name: {open_photo(example.photo).digest for example in split}
        for name, split in load_dataset(squares).splits.items()
    }
    data = captioned(tmp_path / "data", ["a kitten"])
    kitten = open_photo(shutil.copy(EXAMPLES / "kitten.jpg", data / "0.jpg")).digest
    parent = train("parent", small_recipe(epochs=1, attention="none"))
    child = train("child", {"epochs": 1, "rehearse": 0}, data, start_from=parent)
    everything = {kitten}.union(*splits.values())
    assert found_in(read_header(parent)["trained_on"], everything) == splits["train"]
    assert found_in(read_header(child)["trained_on"], everything) == splits["train"] | {kitten}
    assert (describe(child).started_from, describe(child).attention) == ("parent", "none")

    shutil.copy(child, parent)
    with pytest.raises(CheckpointError, match="it started from parent"):
        train("child", {"epochs": 1, "rehearse": 0}, data, start_from=parent)


def test_a_users_own_curve_is_replaced_only_by_force(train, tmp_path, said):
    for name, force in (("kept", False), ("forced", True)):
        (curve := tmp_path / name / "curve.csv").parent.mkdir()
        curve.write_text("week,marks\n1,7\n")
        train(name, small_recipe(), force=force)
        assert curve.read_text().startswith("epoch," if force else "week,marks\n1,7\n")
    assert sum("is left alone" in line for line in said) == 1


@pytest.mark.parametrize(("scores", "lost"), [([1.0, 2.0], False), ([2.0, 1.0], True)])
def test_a_deleted_checkpoint_is_written_again_and_any_loss_is_named(train, monkeypatch, said, scores, lost):
    monkeypatch.setattr(loop.Run, "_validate", lambda run: scores[len(run.curve)])
    path = train("run", small_recipe())
    before = path.read_bytes()
    path.unlink()
    assert (train("run", small_recipe()).read_bytes() != before) == lost
    assert any("with it the weights of epoch 1" in line for line in said) == lost
    assert torch.equal(load_file(path)["E"], load_file(path.with_name(loop.STATE_FILE))["average.E"].half())


def test_a_run_goes_on_if_its_checkpoint_is_deleted_on_the_way(train, tmp_path, monkeypatch):
    monkeypatch.setattr(loop.Run, "_validate", lambda run: 9.0 - len(run.curve))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(1, patch)
        train("run", small_recipe(epochs=3, batch_photos=20))
    (tmp_path / "run" / "run.safetensors").unlink()
    assert read_header(train("run", small_recipe(epochs=3, batch_photos=20)))["training"]["best_epoch"] == 2
