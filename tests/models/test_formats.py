"""What users store: checkpoints and traces."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from sat_model import CaptionTrace, CheckpointError, find_checkpoints
from sat_model.catalog import locate, read_header
from sat_model.storage.checkpoint import load_checkpoint, read_tensors, save_checkpoint, write_tensors
from sat_model.storage.files import model_source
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


def test_a_trace_survives_json_exactly(hard):
    steered = hard.steer(DOG, hard.caption(DOG, seed=3), 1, np.eye(14, dtype=bool))
    trace = replace(steered, label="Control", credit="CC0", screen={"look": "veil"})
    again = CaptionTrace.from_json(trace.to_json(photo=True))
    for name, value in vars(trace).items():
        np.testing.assert_equal(getattr(again, name), value)


def test_a_version_1_trace_is_written_again_with_all_that_it_held():
    document = json.loads((ROOT / "tests" / "released" / "finished-trace.json").read_bytes())
    added = {"version": 3, "decoding": document["decoding"] | {"sharpness": 1}}
    assert CaptionTrace.from_dict(document).to_dict(digits=6) == document | added
