"""What is traced. These wrappers only name inputs and outputs, so an edit to the model reaches the browser too."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from PIL import Image
from torch import Tensor, nn

from ..captioner import Captioner
from ..encoders.networks import Encoder, normalise
from ..errors import SatError
from ..experiments import hide_cells
from ..grid import CELLS, COLOUR_BINS
from ..model import Annotations, Decoder, DecoderConfig, State, phi_hard, phi_soft
from .weights import compact_encoder, with_weights

OPSET = 21  # the first with block-wise quantisation


class _Encode(nn.Module):
    """(side, side, 3) bytes → features, and a Transformer's (layers, heads, tokens, tokens) self-attention."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder, self.network, self.colours = encoder, encoder.network, encoder.colours
        self.outputs = ["features", "attention"] if encoder.spec.transformer else ["features"]

    def forward(self, rgb: Tensor, hidden: Tensor) -> tuple[Tensor, ...]:
        weights: list[Tensor] = []
        features = self.encoder.cells_without(normalise(rgb), hidden, weights)
        return (features, torch.cat(weights)) if weights else (features,)


class _Start(nn.Module):
    outputs = ("a", "keys", "h", "c")

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, features: Tensor, hidden: Tensor) -> tuple[Tensor, ...]:
        annotations = hide_cells(self.decoder, features, hidden)
        return *annotations, *self.decoder.initial_state(annotations.a)


class _Step(nn.Module):
    """`Decoder.step` with both φ functions, of which `hard` picks one. Each beam has its own `allowed` cells."""

    outputs = ("e", "alpha", "s", "glimpse", "beta", "z", "gates", "next_h", "next_c", "log_probs", "query")

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(
        self,
        a: Tensor,
        keys: Tensor,
        y: Tensor,
        h: Tensor,
        c: Tensor,
        allowed: Tensor,
        hard: Tensor,
        noise: Tensor,
        sharpness: Tensor,
    ) -> tuple[Tensor | None, ...]:
        glimpses = []

        def phi(a: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
            one_cell, s = phi_hard(a, alpha, noise)
            glimpses.append(torch.where(hard, one_cell, phi_soft(a, alpha)[0]))
            return glimpses[-1], s

        step = self.decoder.step(Annotations(a, keys), y, State(h, c), phi, allowed, sharpness)
        read = step.e, step.alpha, step.s, glimpses[-1], step.beta, step.z
        return *read, torch.cat(step.gates, -1), *step.state, step.logits.log_softmax(-1), self.decoder.W_h(h)


def resized_pixels(encoder: Encoder, photo: Image.Image) -> np.ndarray:
    """The (side, side, 3) bytes that the encoder's file takes."""
    return encoder.resize(photo)


def encoder_file(name: str, folder: Path | None = None) -> bytes:
    encoder = Encoder(name, torch.device("cpu"), folder)
    inputs = {"rgb": torch.zeros(encoder.spec.side, encoder.spec.side, 3, dtype=torch.uint8), "hidden": _some_cells()}
    return compact_encoder(_trace(_Encode(encoder), inputs, optimize=True)).SerializeToString()


def decoder_files(models: Sequence[Captioner]) -> Iterator[dict[str, bytes]]:
    """Each decoder's `start` and `step` files. Tracing is slow, so decoders of one shape share it."""
    traced: dict[tuple[type, DecoderConfig], dict[str, onnx.ModelProto]] = {}
    for model in models:
        decoder = copy.deepcopy(model).decoder.cpu()
        if (shape := (type(decoder), decoder.config)) not in traced:
            traced[shape] = _trace_decoder(decoder, model.photos.encoder.spec.width + COLOUR_BINS)
        weights = {name: tensor.numpy() for name, tensor in decoder.state_dict(prefix="decoder.").items()}
        yield {name: with_weights(graph, weights).SerializeToString() for name, graph in traced[shape].items()}


def _trace_decoder(decoder: Decoder, width: int) -> dict[str, onnx.ModelProto]:
    photo = {"features": torch.zeros(1, CELLS, width), "hidden": _some_cells()}
    a, keys, h, c = _Start(decoder)(**photo)
    beams = {
        "y": torch.zeros(1, 2, dtype=torch.long),
        "h": h.repeat(1, 2, 1),
        "c": c.repeat(1, 2, 1),
        "allowed": torch.ones(1, 2, CELLS, dtype=torch.bool),
    }
    reading = {"hard": torch.tensor([True]), "noise": torch.ones(CELLS), "sharpness": torch.ones(1)}
    inputs = {"a": a, "keys": keys, **beams, **reading}
    any_width = torch.export.Dim("beams")
    shapes = tuple({1: any_width} if name in beams else None for name in inputs)
    # The optimiser would rename the weights, and the runtime does its work anyway.
    return {
        "start": _trace(_Start(decoder), photo, optimize=False),
        "step": _trace(_Step(decoder), inputs, optimize=False, dynamic_shapes=shapes),
    }


def _some_cells() -> Tensor:
    return torch.arange(CELLS) % 2 == 0


def _trace(module: _Encode | _Start | _Step, inputs: Mapping[str, Tensor], **options: Any) -> onnx.ModelProto:
    names: dict[str, Any] = {"input_names": list(inputs), "output_names": list(module.outputs)}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            program = torch.onnx.export(
                module.eval(),
                tuple(inputs.values()),
                dynamo=True,
                opset_version=OPSET,
                verbose=False,
                **names,
                **options,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise SatError(
            f"The model cannot be written as ONNX: {reason}\n"
            "If you have edited it, use tensor operations only, with no `if` on a tensor's values."
        ) from error
    assert program
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        part.ClearField("metadata_props")  # They hold stack traces, with the paths of this computer.
    return model
