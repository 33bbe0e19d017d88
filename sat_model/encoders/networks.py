"""The networks that can encode a photo, and where their weights come from."""

import copy
import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision import models
from torchvision.transforms import v2

from ..errors import EncoderError
from ..grid import GRID
from .colour import MEAN, STD, ColourHistogram
from .transformer import PatchTokens

WEIGHTS_FILE = "model.safetensors"
FOLDER_VARIABLE = "SAT_ENCODER_DIR"


class _Cells(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.flatten(2).transpose(1, 2)  # (P, D, 14, 14) → (P, L, D), row-major


def _dinov2(folder: Path) -> nn.Module:
    from transformers import Dinov2Model
    from transformers.utils import logging

    logging.disable_progress_bar()
    transformer, report = Dinov2Model.from_pretrained(folder, use_safetensors=True, output_loading_info=True)
    if report["missing_keys"]:
        raise ValueError("some of its weights are missing")
    # Resize the position embeddings once, not for every photo.
    embeddings, side = transformer.embeddings, GRID * transformer.config.patch_size
    tokens = torch.zeros(1, GRID * GRID + 1, transformer.config.hidden_size)
    embeddings.position_embeddings = nn.Parameter(embeddings.interpolate_pos_encoding(tokens, side, side))
    return PatchTokens(transformer)


def _resnet50(folder: Path) -> nn.Module:
    network = models.resnet50(replace_stride_with_dilation=[False, False, True])  # stride 16, not 32
    network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    return nn.Sequential(*list(network.children())[:-2], _Cells())


def _vgg19(folder: Path) -> nn.Module:
    layers = models.vgg.make_layers(models.vgg.cfgs["E"])
    weights = load_file(folder / WEIGHTS_FILE)
    layers.load_state_dict({name: weights[f"features.{name}"] for name in layers.state_dict()})
    return nn.Sequential(layers[:-1], _Cells())  # before the last pooling, as in the paper


@dataclass(frozen=True)
class EncoderSpec:
    repository: str
    side: int
    width: int
    build: Callable[[Path], nn.Module]
    files: tuple[str, ...] = (WEIGHTS_FILE,)
    transformer: bool = False


ENCODERS = {
    "dinov2-small": EncoderSpec("facebook/dinov2-small", 196, 384, _dinov2, ("config.json", WEIGHTS_FILE), True),
    "resnet50": EncoderSpec("timm/resnet50.a1_in1k", 224, 2048, _resnet50),
    "vgg19": EncoderSpec("timm/vgg19.tv_in1k", 224, 512, _vgg19),  # torchvision's weights, as safetensors
}


class Encoder:
    """`folder` (or $SAT_ENCODER_DIR) holds the weights; without one they come from the Hugging Face Hub."""

    def __init__(self, name: str, device: torch.device, folder: str | Path | None = None) -> None:
        self.name, self.spec, self.device = name, encoder_spec(name), device
        source = find_weights(name, folder)
        try:
            self.fingerprint = _fingerprint(source / WEIGHTS_FILE)
            network = self.spec.build(source)
        except (OSError, RuntimeError, KeyError, ValueError, SafetensorError) as error:
            raise EncoderError(
                f"The files in {source} are damaged or are not {self.spec.repository}. Download them again. "
                f"With several encoders, --encoder-dir needs a folder inside it named {name}."
            ) from error
        self.module = network.eval().requires_grad_(False).to(device)
        self.network: Callable[[Tensor], Tensor] = self.module  # what runs
        self.colours = ColourHistogram(self.spec.side).to(device)
        # The whole photo is squeezed to a square, never cropped, so the grid covers all of it.
        self.preprocess = v2.Compose(
            [
                v2.Resize((self.spec.side, self.spec.side), v2.InterpolationMode.BICUBIC, antialias=True),
                v2.ToImage(),
                v2.ToDtype(torch.float32, scale=True),
                v2.Normalize(MEAN, STD),
            ]
        )

    def __call__(self, pixels: Sequence[Tensor]) -> Tensor:
        """Preprocessed photos → (P, L, D) features."""
        with torch.inference_mode():
            return self.network(torch.stack(list(pixels)).to(self.device))

    def cells(self, pixels: Sequence[Tensor]) -> Tensor:
        """The features, and after them each cell's colour histogram. Every decoder can read these."""
        with torch.inference_mode():
            return torch.cat([self(pixels), self.colours(torch.stack(list(pixels)).to(self.device))], -1)

    def cells_without(self, pixels: Tensor, hidden: Tensor) -> Tensor:
        """One photo's `cells`, computed without the pixels of the (L,) `hidden` cells."""
        scale = self.spec.side // GRID
        covered = hidden.view(GRID, GRID).repeat_interleave(scale, 0).repeat_interleave(scale, 1)
        with torch.inference_mode():
            grey = pixels.to(self.device).masked_fill(covered, 0)[None]  # Zero is the mean colour.
            features = self.module.without(grey, hidden) if isinstance(self.module, PatchTokens) else self.module(grey)
            return torch.cat([features, self.colours(grey)], -1)

    def with_network(self, network: Callable[[Tensor], Tensor]) -> "Encoder":
        """Another encoder, which computes the same features by `network`."""
        other = copy.copy(self)
        other.network = network
        return other

    def encode(self, photos: Sequence[Image.Image]) -> Tensor:
        return self([self.preprocess(photo) for photo in photos])


def encoder_spec(name: str) -> EncoderSpec:
    if name not in ENCODERS:
        raise EncoderError(f"There is no encoder named {name!r}. Choose from: {', '.join(ENCODERS)}.")
    return ENCODERS[name]


def find_weights(name: str, folder: str | Path | None = None) -> Path:
    """The folder with an encoder's files. The network is used only if they are not yet on this machine."""
    spec = encoder_spec(name)
    if folder := folder or os.environ.get(FOLDER_VARIABLE):
        source = Path(folder, name) if Path(folder, name).is_dir() else Path(folder)
        if missing := [file for file in spec.files if not (source / file).is_file()]:
            raise EncoderError(f"{source} lacks {' and '.join(missing)} from {spec.repository}.")
        return source

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(file: str) -> Path:
        cached = try_to_load_from_cache(spec.repository, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(spec.repository, file))

    try:
        return [fetch(file) for file in spec.files][-1].parent
    except Exception as error:  # The Hub client passes on its HTTP library's errors, which vary by release.
        raise EncoderError(
            f"The encoder {spec.repository} could not be downloaded from huggingface.co. Check the internet "
            f"connection and try again, or put its {' and '.join(spec.files)} in a folder and name that "
            "folder with --encoder-dir."
        ) from error


def _fingerprint(file: Path) -> str:
    """A hash of the weights' values, so that saving them again under other names keeps it."""
    digests = [hashlib.sha256(tensor.float().numpy().data).digest() for tensor in load_file(file).values()]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
