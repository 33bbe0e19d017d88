"""One safetensors file holds a trained decoder and all that is needed to use it. Nothing is pickled."""

import copy
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from ..catalog import CHECKPOINT_FORMAT, CHECKPOINT_VERSION, ModelInfo, describe, is_shipped, read_header
from ..errors import CheckpointError
from ..model import Decoder, DecoderConfig
from ..vocab import Vocabulary
from .files import write_atomically
from .step_record import record_step, step_has_changed


@dataclass(frozen=True)
class Checkpoint:
    info: ModelInfo
    decoder: Decoder
    vocabulary: Vocabulary
    encoder_fingerprint: str
    max_words: int  # the length of the longest caption that it can have learned
    trained_on: str  # for `data.trained_on`; empty if unknown
    shipped: bool

    def require_encoder(self, name: str, fingerprint: str) -> None:
        if (name, fingerprint) != (self.info.encoder, self.encoder_fingerprint):
            raise CheckpointError(
                f"{self.info.name} was trained with other encoder weights ({self.info.encoder} "
                f"{self.encoder_fingerprint}) than those loaded ({name} {fingerprint}). "
                "Name the right ones with --encoder-dir."
            )


def save_checkpoint(
    path: Path,
    decoder: Decoder,
    vocabulary: Vocabulary,
    encoder_fingerprint: str,
    recipe: Mapping[str, Any],
    training: Mapping[str, Any],
    trained_on: str = "",
) -> None:
    stored = copy.deepcopy(decoder).cpu().half().float().eval()  # The step is recorded as it will be loaded.
    header = {
        "format": CHECKPOINT_FORMAT,
        "version": CHECKPOINT_VERSION,
        "config": asdict(decoder.config),
        "vocabulary": vocabulary.words,
        "repeated": vocabulary.repeated,
        "encoder_fingerprint": encoder_fingerprint,
        "recipe": recipe,
        "training": training,
        "trained_on": trained_on,
        "step_record": record_step(stored, recipe["attention"]),
    }
    write_tensors(path, {name: tensor.half() for name, tensor in stored.state_dict().items()}, header)


def load_checkpoint(path: Path, device: torch.device) -> Checkpoint:
    header = read_header(path)
    weights = {name: tensor.float() for name, tensor in read_tensors(path, header).items()}
    try:
        with torch.random.fork_rng(devices=[]):  # Loading a model must not move the caller's random numbers.
            decoder = Decoder(DecoderConfig(**header["config"]))
        decoder.load_state_dict(weights, assign=True)
        vocabulary, fingerprint = Vocabulary(header["vocabulary"], header["repeated"]), header["encoder_fingerprint"]
        max_words, trained_on, record = header["recipe"]["max_words"], header["trained_on"], header["step_record"]
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise CheckpointError(
            f"{path} does not fit the Decoder in model.py. It is damaged, or an edit has added or removed a weight."
        ) from error
    info = describe(path)
    info = replace(info, edited=step_has_changed(decoder.eval().requires_grad_(False), info.attention, record))
    return Checkpoint(info, decoder.to(device), vocabulary, fingerprint, max_words, trained_on, is_shipped(path))


def write_tensors(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, save(tensors, {"sat": json.dumps({**header, "weights": _digest(tensors)})}))


def read_tensors(path: Path, header: Mapping[str, Any]) -> dict[str, Tensor]:
    try:
        tensors = load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise CheckpointError(f"{path} is damaged ({error}).") from error
    if _digest(tensors) != header.get("weights"):
        raise CheckpointError(f"{path} is damaged: its weights do not match their checksum.")
    return tensors


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()[:16]
