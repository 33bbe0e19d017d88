"""The networks that can encode a photo, behind one interface."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from ..errors import EncoderError
from ..grid import GRID
from ..machine.device import inference
from ..packing import pack_linear_layers
from . import convolutional, dinov2
from .colour import MEAN, STD, ColourHistogram
from .weights import FOLDER_VARIABLE, WEIGHTS_FILE, download, fingerprint


@dataclass(frozen=True)
class EncoderSpec:
    repository: str
    side: int
    width: int
    build: Callable[[Mapping[str, Tensor]], nn.Module]
    revision: str | None = None
    transformer: bool = False


ENCODERS = {
    "dinov2-small": EncoderSpec(
        "facebook/dinov2-small",
        GRID * dinov2.PATCH,
        dinov2.D,
        dinov2.from_published,
        revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        transformer=True,
    ),
    "resnet50": EncoderSpec("timm/resnet50.a1_in1k", 224, 2048, convolutional.resnet50),
    "vgg19": EncoderSpec("timm/vgg19.tv_in1k", 224, 512, convolutional.vgg19),  # torchvision's weights, as safetensors
}


class Encoder:
    """`folder` (or $SAT_ENCODER_DIR) holds the weights; without one they come from the Hugging Face Hub."""

    def __init__(self, name: str, device: torch.device, folder: str | Path | None = None, fast: bool = False) -> None:
        self.name, self.spec, self.device, self.folder, self.fast = name, encoder_spec(name), device, folder, fast
        source = find_weights(name, folder)
        try:
            weights = load_file(source / WEIGHTS_FILE)
            self.fingerprint = fingerprint(weights)
            network = self.spec.build(weights)
        except (OSError, RuntimeError, KeyError, ValueError, SafetensorError) as error:
            raise EncoderError(
                f"The files in {source} are damaged or are not {self.spec.repository}. Download them again. "
                f"With several encoders, --encoder-dir needs a folder inside it named {name}."
            ) from error
        network.eval().requires_grad_(False)
        if fast:
            pack_linear_layers(network, device)
        self.network = network.to(device)
        self.colours = ColourHistogram(self.spec.side).to(device)

    def resize(self, photo: Image.Image) -> np.ndarray:
        """(side, side, 3) bytes. The whole photo is squeezed to a square, never cropped, so the grid covers it all."""
        return np.array(photo.resize((self.spec.side, self.spec.side), Image.Resampling.BICUBIC))

    def preprocess(self, photo: Image.Image) -> Tensor:
        return normalise(torch.from_numpy(self.resize(photo)))

    @inference()
    def __call__(self, pixels: Sequence[Tensor]) -> Tensor:
        """Preprocessed photos → (P, L, D) features."""
        return self.network(torch.stack(list(pixels)).to(self.device))

    @inference()
    def cells(self, pixels: Sequence[Tensor]) -> Tensor:
        """The features, and after them each cell's colour histogram. Every decoder can read these."""
        return torch.cat([self(pixels), self.colours(torch.stack(list(pixels)).to(self.device))], -1)

    @torch.no_grad()
    def cells_without(self, pixels: Tensor, hidden: Tensor, record: list[Tensor] | None = None) -> Tensor:
        """One photo's `cells`, without the pixels of the (L,) `hidden` cells. `record` is as in `Dinov2.forward`."""
        scale = self.spec.side // GRID
        covered = hidden.view(GRID, GRID).repeat_interleave(scale, 0).repeat_interleave(scale, 1)
        grey = pixels.to(self.device).masked_fill(covered, 0)[None]  # Zero is the mean colour.
        features = self.network(grey, hidden, record) if self.spec.transformer else self.network(grey)
        return torch.cat([features, self.colours(grey)], -1)

    def encode(self, photos: Sequence[Image.Image]) -> Tensor:
        return self([self.preprocess(photo) for photo in photos])


def normalise(rgb: Tensor) -> Tensor:
    """(side, side, 3) bytes → the (3, side, side) numbers that the networks were trained on."""
    scaled = rgb.float() / 255
    return ((scaled - scaled.new_tensor(MEAN)) / scaled.new_tensor(STD)).permute(2, 0, 1).contiguous()


def encoder_spec(name: str) -> EncoderSpec:
    if name not in ENCODERS:
        raise EncoderError(f"There is no encoder named {name!r}. Choose from: {', '.join(ENCODERS)}.")
    return ENCODERS[name]


def find_weights(name: str, folder: str | Path | None = None) -> Path:
    """The folder with an encoder's weights."""
    spec = encoder_spec(name)
    if not (folder := folder or os.environ.get(FOLDER_VARIABLE)):
        return download(spec.repository, spec.revision).parent
    source = Path(folder, name) if Path(folder, name).is_dir() else Path(folder)
    if not (source / WEIGHTS_FILE).is_file():
        raise EncoderError(f"{source} lacks {WEIGHTS_FILE} from {spec.repository}.")
    return source
