import json
import shutil
from dataclasses import asdict
from functools import partial

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import sat_model
from sat_model import CheckpointError, SatError
from sat_model.catalog import read_header
from sat_model.data.datasets import load_dataset
from sat_model.data.features import FeatureCache, Features
from sat_model.encoders.networks import ENCODERS, Encoder, find_weights
from sat_model.training import loop
from tests.support.helpers import run_python, small_recipe, stop_at
from viz_app.cli import main

CPU = torch.device("cpu")
NO_DROPOUT = {name: 0.0 for name in asdict(small_recipe()) if name.startswith("dropout")}


def flags(recipe):
    names = {"lam": "lambda"}
    changed = {name: value for name, value in asdict(recipe).items() if value != getattr(type(recipe), name)}
    return [f"--{names.get(name, name).replace('_', '-')}={value}" for name, value in changed.items()]


@pytest.mark.parametrize("options", [{"lam": 1.0}, {"attention": "hard", "reward": "sentence"}], ids=["soft", "hard"])
def test_a_resumed_run_equals_an_unbroken_one(train, said, monkeypatch, options):
    recipe = small_recipe(**options)
    whole = train("a/run", recipe)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(6, patch)  # in the middle of the second epoch
        train("b/run", recipe)
    resumed = train("b/run", recipe)
    assert "Resuming at step 6 of 8." in said
    for name in (whole.name, loop.STATE_FILE, "curve.csv"):
        assert whole.with_name(name).read_bytes() == resumed.with_name(name).read_bytes()


def test_the_best_epoch_is_kept_not_the_last(train, monkeypatch):
    scores, weights = iter([10.0, 30.0, 20.0]), []

    def validate(run):
        weights.append(run.trainer.average.E.half())
        return next(scores)

    monkeypatch.setattr(loop.Run, "_validate", validate)
    checkpoint = train("run", small_recipe(epochs=3))
    assert read_header(checkpoint)["training"]["best_epoch"] == 2
    assert [torch.equal(load_file(checkpoint)["E"], kept) for kept in weights] == [False, True, False]


@pytest.mark.parametrize("keep", ["best", "last"])
def test_an_unfinished_run_has_no_checkpoint(train, tmp_path, monkeypatch, keep):
    stop_at(9, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        train("run", small_recipe(epochs=3, keep=keep))
    assert len(read_header(tmp_path / "run" / loop.STATE_FILE, "sat-run")["curve"]) == 2
    assert list((tmp_path / "run").glob("*.safetensors")) == []


def test_the_precision_follows_the_processor_and_is_recorded_and_cached_apart(squares, tmp_path, monkeypatch):
    def precision(name, native, **options):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native}, raising=False)
        path = loop.train([squares], tmp_path / name, small_recipe(epochs=1), cache=cache, device="cpu", **options)
        return read_header(path)["training"]["precision"]

    cache = tmp_path / "cache"
    assert (precision("old", False), precision("plain", True, fast=False)) == ("float32", "float32")
    assert precision("new", True) == "bfloat16"
    low, full = (Features([], sorted(folder.iterdir()), CPU).load([0]) for folder in sorted(cache.iterdir()))
    assert 0 < (low - full).norm() < 0.1 * full.norm()


def test_another_recipe_does_not_overwrite_a_run(train):
    checkpoint = train("run", small_recipe(epochs=1))
    before = checkpoint.read_bytes()
    with pytest.raises(CheckpointError, match="lam was 0"):
        train("run", small_recipe(epochs=1, lam=2.0))
    with pytest.raises(CheckpointError, match="lstm_units was 24"):  # Leaving an option out asks for its default.
        train("run", {"epochs": 1})
    assert checkpoint.read_bytes() == before


@pytest.mark.parametrize("options", [{"epochs": 0}, {"lam": -1.0}, {"attention": "hard", "lam": 1.0}, {"reward": "x"}])
def test_a_bad_recipe_is_refused(options):
    with pytest.raises(SatError):
        small_recipe(**options)


def test_unreadable_and_missing_photos_are_counted_and_training_goes_on(train, said, squares, tmp_path):
    data = shutil.copytree(squares, tmp_path / "data")
    first, second = (example.photo for example in load_dataset(data).splits["train"][:2])
    first.write_text("not a photo")
    second.unlink()
    assert train("run", small_recipe(epochs=1), data).is_file()
    assert any(f"missing photos: 1 (first: {second.name})" in message for message in said)
    assert any("left out: 1" in message and first.name in message for message in said)


def test_resnet50_trains_with_real_weights_and_is_scored(squares, feature_cache, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")  # METEOR needs Java, which is slow to start.
    shared = [str(squares), "--cache", str(feature_cache), "--device", "cpu"]
    recipe = small_recipe(encoder="resnet50", epochs=25, learning_rate=0.01, **NO_DROPOUT)
    assert main(["train", *shared, "--out", str(tmp_path / "mine"), *flags(recipe)]) == 0
    checkpoint = capsys.readouterr().out.strip()
    model = sat_model.load(checkpoint, device="cpu")
    for example in load_dataset(squares).splits["train"][:3]:
        colour = min(example.captions, key=len).split()[1]
        assert colour in model.caption(example.photo).words
    assert main(["evaluate", *shared, "--model", checkpoint, "--out", str(tmp_path / "scores.json")]) == 0
    assert json.loads((tmp_path / "scores.json").read_text())["models"][0]["encoder"] == "resnet50"


def test_vgg19_gives_a_14_by_14_grid(tmp_path):
    from torchvision.models.vgg import cfgs, make_layers

    save_file(make_layers(cfgs["E"]).state_dict(prefix="features."), tmp_path / "model.safetensors")
    features = Encoder("vgg19", CPU, tmp_path).encode([Image.new("RGB", (90, 40))])
    assert features.shape == (1, 196, ENCODERS["vgg19"].width)


def test_a_changed_photo_or_encoder_never_reuses_features(captioner, squares, tmp_path):
    examples = load_dataset(shutil.copytree(squares, tmp_path / "data")).splits["val"]

    def features(encoder):
        return FeatureCache(encoder, tmp_path / "cache").features(examples, print).load([0])

    before = features(captioner.photos.encoder)
    Image.new("RGB", (64, 64), "black").save(examples[0].photo)
    after = features(captioner.photos.encoder)
    assert not torch.allclose(before, after, atol=0.1)

    folder = shutil.copytree(find_weights("dinov2-small"), tmp_path / "encoder")
    weights = {name: value.clone() for name, value in load_file(folder / "model.safetensors").items()}
    save_file({**weights, "layernorm.bias": weights["layernorm.bias"] + 1}, folder / "model.safetensors")
    assert not torch.allclose(after, features(Encoder("dinov2-small", CPU, folder)), atol=0.1)
    with pytest.raises(CheckpointError, match="other encoder weights"):
        sat_model.load("soft-0", device="cpu", encoder_dir=folder)


def test_two_processes_make_the_same_updates_as_one_and_resume(train, squares, tmp_path, monkeypatch):
    # With the usual ε, Adam takes a whole step on a gradient of 1e-8, which is only the rounding of a sum.
    monkeypatch.setattr(torch.optim, "AdamW", partial(torch.optim.AdamW, eps=1e-4))
    monkeypatch.setattr(loop, "fastest_precision", lambda _: "float32")  # bfloat16 would round each rank's sum apart.
    (tmp_path / "sat.py").write_text(
        "import functools, runpy, torch, sat_model.training.loop as loop\n"
        "loop.fastest_precision = lambda _: 'float32'\n"
        "torch.optim.AdamW = functools.partial(torch.optim.AdamW, eps=1e-4)\n"
        "runpy.run_module('viz_app', run_name='__main__')\n"
    )
    recipe = small_recipe(lam=1.0, **NO_DROPOUT)
    alone = train("alone/run", recipe).with_name(loop.STATE_FILE)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(2, patch)
        train("resumed/run", recipe)

    for name in ("fresh", "resumed"):
        result = run_python(
            *("-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"),
            *(tmp_path / "sat.py", "train", squares, "--out", tmp_path / name / "run", "--device=cpu"),
            *("--cache", tmp_path / "shared-cache", *flags(recipe)),
        )
        assert result.returncode == 0, result.stderr
        assert ("Resuming at step 2" in result.stderr) == (name == "resumed")
        together = load_file(tmp_path / name / "run" / loop.STATE_FILE)
        torch.testing.assert_close(together, load_file(alone), atol=2e-5, rtol=1e-3)


def test_one_encoder_folder_serves_several_encoders(tmp_path):
    for name in ("dinov2-small", "resnet50"):
        (tmp_path / name).symlink_to(find_weights(name))
    (tmp_path / "model.safetensors").write_bytes(b"")
    assert [find_weights(name, tmp_path) for name in ENCODERS] == [
        tmp_path / "dinov2-small",
        tmp_path / "resnet50",
        tmp_path,
    ]
