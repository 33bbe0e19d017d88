"""Models for a machine with no network. They do the shipped models' arithmetic, and their captions mean nothing."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from sat_model.catalog import find_checkpoints, read_header
from sat_model.encoders import Encoder, dinov2
from sat_model.encoders.weights import WEIGHTS_FILE


def write_random_encoder(folder: Path) -> dict[str, Path]:
    """Makes `folder` an `encoder_dir`, and returns copies of the shipped checkpoints that accept it."""
    torch.manual_seed(0)
    weights = dinov2.Dinov2().state_dict()
    weights["positions"] = torch.empty(1, 1 + 37 * 37, dinov2.D)  # as in the published file
    for name, weight in weights.items():
        if name.endswith(("positions", "class_token", "scale1", "scale2")):  # torch has filled in the others.
            weight.normal_(0, 0.2)
    save_file(weights, folder / WEIGHTS_FILE)
    fingerprint = Encoder("dinov2-small", torch.device("cpu"), folder).fingerprint
    copies = {}
    for name, path in find_checkpoints().items():
        header, copies[name] = read_header(path) | {"encoder_fingerprint": fingerprint}, folder / path.name
        save_file(load_file(path), copies[name], {"sat": json.dumps(header)})
    return copies
