"""What each of the recipe's less obvious options does to a run."""

from collections import Counter

import numpy as np
import pytest
import torch
from filelock import FileLock
from PIL import Image
from safetensors.torch import load_file

import sat_model
from sat_model import SatError
from sat_model.catalog import read_header
from sat_model.encoders.colour import ColourHistogram
from sat_model.training import loop
from sat_model.training.batches import epoch_order, pack
from sat_model.training.recipe import Recipe
from sat_model.training.trainer import Trainer, new_decoder
from tests.support.helpers import DOG, small_recipe, write_squares


def only_for_training(folder, caption):
    rows = [f"{image},{caption},train\n" for image in dict(write_squares(folder, 3))]
    (folder / "captions.csv").write_text("image,caption,split\n" + "".join(rows))
    return folder


def test_a_weight_is_the_passes_over_a_data_set_and_leaves_no_photo_out():
    epochs = [epoch_order([2] * 10, 0, epoch, [4, 4, 2], [2, 0.5, 0]) for epoch in range(2)]
    assert [len(order) for order in epochs] == [10, 10]
    assert Counter(np.concatenate(epochs).tolist()) == {0: 4, 1: 4, 2: 4, 3: 4, 4: 1, 5: 1, 6: 1, 7: 1}


def test_weights_reach_the_batches_and_a_set_needs_no_val_split(train, squares, tmp_path, monkeypatch):
    data, seen, update = [squares, only_for_training(tmp_path / "more", "a tile")], [], Trainer.update
    monkeypatch.setattr(Trainer, "update", lambda *given: seen.extend(n for n, _ in given[2]) or update(*given))
    train("run", small_recipe(epochs=1, weights=(1, 3)), *data)
    assert [count for _, count in sorted(Counter(seen).items())] == [1] * 13 + [6] * 3  # Lone captions come twice.
    with pytest.raises(SatError, match="one number for each of the 2 data sets"):
        train("other", small_recipe(weights=(1,)), *data)


def test_with_no_val_split_at_all_the_last_epoch_is_kept(train, said, tmp_path):
    path = train("run", small_recipe(), only_for_training(tmp_path / "data", "a tile"))
    assert read_header(path)["training"]["best_epoch"] == 2
    assert any("last epoch will be kept" in message for message in said)


def test_runs_are_equal_until_the_penalty_starts_and_a_late_penalty_keeps_the_last_epoch(train, monkeypatch):
    monkeypatch.setattr(loop.Run, "_validate", lambda run: 9.0 - len(run.curve))
    paths = [train(f"run-{lam}", small_recipe(lam=lam, epochs=3, penalty_from_epoch=2)) for lam in (0.0, 10.0)]
    without, penalised = (read_header(path)["training"] for path in paths)
    assert [a == b for a, b in zip(without["curve"], penalised["curve"], strict=True)] == [True, False, False]
    assert (without["best_epoch"], penalised["best_epoch"]) == (2, 3)
    first, second = map(sat_model.catalog.describe, paths)
    assert first.family == second.family != sat_model.catalog.describe(train("short", small_recipe(epochs=1))).family


def test_start_from_takes_the_sizes_and_weights_and_adds_the_new_words(train, tmp_path):
    start = train("start", small_recipe())
    data = only_for_training(tmp_path / "data", "a quokka's square")
    unmoved = train("unmoved", Recipe(epochs=1, learning_rate=0.0, min_count=1), data, start_from=start)
    before, after = read_header(start), read_header(unmoved)
    assert after["vocabulary"] == [*before["vocabulary"], "'s", "quokka"]
    assert (after["recipe"]["lstm_units"], after["training"]["started_from"]["weights"]) == (24, before["weights"])
    for name, weight in load_file(start).items():
        assert torch.equal(load_file(unmoved)[name][: len(weight)], weight)


@pytest.mark.parametrize(
    ("options", "width"), [({"attention": "none"}, 448), ({"colour": False}, 384), ({"score": "dot"}, 448)]
)
def test_a_checkpoint_records_its_attention_colour_and_score(train, options, width):
    model = sat_model.load(train("run", small_recipe(epochs=1, **options)), device="cpu")
    assert (model.decoder.config.feature_width, model.info.score) == (width, options.get("score", "additive"))
    trace = model.caption(DOG)
    assert np.allclose(trace.alpha, 1 / 196) == ("attention" in options)
    assert sat_model.CaptionTrace.from_json(trace.to_json()).model == model.info


def test_the_colour_histogram_is_trilinear_and_stays_in_its_cell(captioner):
    photo = np.zeros((196, 196, 3), np.uint8)
    photo[14:28, 28:42] = (255, 0, 51)  # cell 16: red is level 3, and blue is 0.6 of the way from level 0 to 1
    photo[:14, :7] = 255  # half of cell 0
    pixels = captioner.photos.encoder.preprocess(Image.fromarray(photo))[None]
    expected = np.zeros((196, 4, 4, 4))
    expected[:, 0, 0, 0] = 1
    expected[0, 0, 0, 0] = expected[0, 3, 3, 3] = 0.5
    expected[16, 0, 0, 0], expected[16, 3, 0, :2] = 0, (0.4, 0.6)
    np.testing.assert_allclose((ColourHistogram(196)(pixels)[0] / 8) ** 2, expected.reshape(196, 64), atol=1e-4)


@pytest.mark.parametrize(
    ("options", "whole_captions"),
    [({"reward": "sentence"}, True), ({"reward": "word"}, False), ({"reward": "sentence", "coin": "word"}, False)],
)
def test_the_papers_coin_is_tossed_once_per_caption(options, whole_captions):
    recipe, batch = small_recipe(attention="hard", **options), pack([[[3] * 9] * 40], torch.device("cpu"))
    sampled = batch.pad(Trainer(new_decoder(recipe, 5, 6), recipe, 1).draw_glimpses(4, batch).sampled)
    assert 0.25 < sampled.float().mean() < 0.75
    assert bool((sampled == sampled[:, :1]).all()) == whole_captions


def test_the_hard_objective_does_not_reseed_the_global_generator():
    recipe = small_recipe(attention="hard")
    trainer = Trainer(new_decoder(recipe, 5, 6), recipe, 1)
    torch.manual_seed(123)
    trainer.loss(torch.randn(1, 4, 6), pack([[[3, 4, 1]]], torch.device("cpu")))
    assert torch.initial_seed() == 123


def test_snapshots_run_from_random_weights_to_the_end_and_change_nothing(train):
    assert sorted(loop.snapshot_steps(4, 30_000)) == [0, 100, 1732, 30_000]
    recipe = small_recipe(epochs=1, learning_rate=0.02)
    path = train("run", recipe, snapshots=3)
    files = sorted(path.with_name("snapshots").iterdir())
    notes = [read_header(file)["training"] for file in files]
    assert [note["step"] for note in notes] == [0, 1, 4]
    assert notes[0]["loss"] > notes[-1]["loss"]
    assert read_header(files[-1])["weights"] == read_header(train("plain", recipe))["weights"]


def test_two_runs_cannot_share_a_folder(train, tmp_path):
    with FileLock(tmp_path / "run" / ".lock"), pytest.raises(SatError, match="Another `sat train`"):
        train("run", small_recipe(epochs=1))
    assert train("run", small_recipe(epochs=1)).is_file()


def test_a_curve_that_is_open_in_a_spreadsheet_does_not_stop_training(train, said, monkeypatch):
    def locked(path, _):
        raise PermissionError(13, "Access is denied", str(path))

    monkeypatch.setattr(loop, "write_atomically", locked)
    assert len(read_header(train("run", small_recipe()))["training"]["curve"]) == 2
    assert any("curve.csv is open" in message for message in said)
