"""The stored record of how soft-0 learned, and the command that writes it."""

import base64
import json

import numpy as np
import pytest

import sat_model
from sat_model.catalog import DEFAULT_MODEL, describe, locate
from sat_model.training.loop import train
from tests.support.helpers import DOG, small_recipe
from viz_app import learning
from viz_app.examples import shipped_examples

AGAIN = "Run `python -m viz_app.learning RUN_DIR` on the run that made the shipped model."


def unpacked(snapshot):
    maps = np.frombuffer(base64.b64decode(snapshot["maps"]), np.uint8).reshape(-1, 14, 14).astype(float) ** 2
    return maps / maps.sum((1, 2), keepdims=True)


@pytest.fixture(scope="module")
def shipped():
    return json.loads(learning.FILE.read_bytes())


def test_the_record_holds_what_each_snapshot_does(squares, feature_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "EXAMPLES", ("dog",))
    run, file = tmp_path / "run", tmp_path / "learning.json"
    checkpoint = train([squares], run, small_recipe(learning_rate=0.05), cache=feature_cache, device="cpu", snapshots=3)
    learning.main([str(run), "--out", str(file)])
    record, paths = json.loads(file.read_bytes()), sorted((run / "snapshots").iterdir())
    assert [snapshot["step"] for snapshot in record["snapshots"]] == [int(path.stem[5:]) for path in paths]
    final, stored = sat_model.load(checkpoint, device="cpu").caption(DOG), record["examples"]["dog"]
    assert stored["shared"]["text"] == final.text
    for path, snapshot in zip(paths, stored["snapshots"], strict=True):
        model = sat_model.load(path, device="cpu")
        assert np.abs(unpacked(snapshot) - model.follow(DOG, final.text).alpha).sum((1, 2)).max() < 0.02
        assert snapshot["own"].removesuffix(" …") == model.caption(DOG, max_words=20).text


def test_a_folder_without_snapshots_is_explained_and_nothing_is_written(tmp_path, capsys):
    with pytest.raises(SystemExit):
        learning.main([str(tmp_path), "--out", str(tmp_path / "learning.json")])
    assert "--snapshots" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_shipped_record_is_of_the_shipped_model(shipped):
    assert (shipped["format"], shipped["version"]) == (learning.FORMAT, learning.VERSION)
    assert shipped["model"]["weights"] == describe(locate(DEFAULT_MODEL)).weights, AGAIN
    scenes = {example.id: example.stored_scene() for example in shipped_examples()}
    assert set(shipped["examples"]) >= set(learning.EXAMPLES), AGAIN
    assert set(shipped["examples"]) == {example.id for example in learning.chosen_examples()}, AGAIN
    for name, example in shipped["examples"].items():
        (own,) = [trace for trace in scenes[name]["own"] if trace["model"]["name"] == DEFAULT_MODEL]
        assert example["shared"]["words"] == own["words"], AGAIN


def test_the_shipped_maps_gather_while_the_loss_falls(shipped):
    first, last = shipped["snapshots"][0], shipped["snapshots"][-1]
    assert first["step"] == 0
    assert last["loss"] < first["loss"] / 2
    for example in shipped["examples"].values():
        start, end = (np.median(unpacked(example["snapshots"][index]).max((1, 2))) for index in (0, -1))
        assert end > 2 * start
