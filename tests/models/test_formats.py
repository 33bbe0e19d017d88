"""What users store: checkpoints and traces."""

import json

import numpy as np
import pytest
import torch

from sat_model import CaptionTrace, CheckpointError, SatError, find_checkpoints
from sat_model.catalog import locate, read_header
from sat_model.storage.checkpoint import load_checkpoint, read_tensors, save_checkpoint, write_tensors
from sat_model.storage.files import model_source, write_atomically
from tests.support.helpers import DOG, ROOT, run_python

CPU = torch.device("cpu")


def test_a_checkpoint_survives_a_round_trip(tmp_path):
    original, header = load_checkpoint(locate("soft-1"), CPU), read_header(locate("soft-1"))
    path = tmp_path / "soft-1.safetensors"
    parts = (original.vocabulary, original.encoder_fingerprint, header["recipe"], header["training"])
    save_checkpoint(path, original.decoder, *parts)
    again = load_checkpoint(path, CPU)
    assert (again.info, again.decoder.config) == (original.info, original.decoder.config)
    assert vars(again.vocabulary) == vars(original.vocabulary)
    torch.testing.assert_close(again.decoder.state_dict(), original.decoder.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-100], lambda data: data[:-2] + b"\x01\x02", lambda data: b"\x80\x04pickle"],
    ids=["empty", "cut off", "changed", "pickle"],
)
def test_a_damaged_checkpoint_says_so(tmp_path, damage):
    (tmp_path / "x.safetensors").write_bytes(damage(locate("soft-0").read_bytes()))
    with pytest.raises(CheckpointError, match="x.safetensors is damaged"):
        load_checkpoint(tmp_path / "x.safetensors", CPU)


def test_a_newer_checkpoint_says_so(tmp_path):
    header = read_header(locate("soft-0"))
    write_tensors(tmp_path / "x.safetensors", read_tensors(locate("soft-0"), header), {**header, "version": 99})
    with pytest.raises(CheckpointError, match="newer format"):
        load_checkpoint(tmp_path / "x.safetensors", CPU)


def test_an_added_checkpoint_cannot_hide_a_shipped_one(tmp_path):
    (tmp_path / "hard.safetensors").write_bytes(locate("soft-0").read_bytes())
    with pytest.raises(CheckpointError, match="same name"):
        find_checkpoints([tmp_path])


def test_the_shipped_models_are_known_to_be_unedited_without_torch():
    program = (
        "import sys, sat_model; from sat_model.storage.edits import current_info\n"
        "print(any(current_info(p).edited for p in sat_model.find_checkpoints().values()), 'torch' in sys.modules)"
    )
    edited, needed_torch = run_python("-c", program).stdout.split()
    assert edited == "False"
    assert needed_torch == "False", f"Set SAME_AS_SHIPPED in sat_model/storage/edits.py to {model_source()!r}."


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError("disk full")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_trace_survives_json_exactly(hard):
    trace = hard.steer(DOG, hard.caption(DOG, seed=3), 1, np.eye(14, dtype=bool))
    again = CaptionTrace.from_json(trace.to_json(photo=True))
    for name, value in vars(trace).items():
        assert (
            np.array_equal(getattr(again, name), value)
            if isinstance(value, np.ndarray)
            else getattr(again, name) == value
        )


def test_a_version_1_trace_is_written_again_with_all_that_it_held():
    document = json.loads((ROOT / "tests" / "released" / "finished-trace.json").read_bytes())
    added = {"version": 3, "decoding": document["decoding"] | {"sharpness": 1}}
    assert CaptionTrace.from_dict(document).to_dict(digits=6) == document | added


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer format"),
        ({"format": "other"}, "not a sat-trace"),
        ({"beta": [1]}, "damaged"),
        ({"alpha": "x"}, "damaged"),
        ({"model": {}}, "damaged"),
        ({"words": ["dog"] * 2000}, "damaged trace: its words"),
        ({"words": "dog"}, "damaged trace: its words"),
        ({"image": "x" * 20_000}, "damaged trace: a word or name"),
        ({"image": ["x"]}, "damaged trace: a word or name"),
        ({"variant": {"score": 1}}, "damaged trace: a word or name"),
        ({"alternatives": [[["dog", 0.1]] * 500]}, "damaged trace: a word has more"),
        ({"hidden": [196]}, "damaged trace: A cell"),
        ({"photo": "A" * 2**23}, "damaged trace: its photo"),
        ({"photo": 7}, "damaged"),
    ],
)
def test_a_bad_trace_says_why(trace, change, message):
    with pytest.raises(SatError, match=message):
        CaptionTrace.from_json(json.dumps(trace.to_dict() | change))


def test_our_own_models_trace_with_another_grid_is_refused(trace):
    with pytest.raises(SatError, match="14×14"):
        CaptionTrace.from_dict(trace.to_dict() | {"alpha": np.full((len(trace.words), 20, 20), 1 / 400).tolist()})
