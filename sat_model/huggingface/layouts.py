"""Where each of a model's image tokens lies on the photo."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate

from ..errors import SatError
from ..trace.external import Box


@dataclass(frozen=True)
class Layout:
    grid: tuple[int, int]  # the rows and columns of tokens in one picture, which run row by row
    box: Box | None = None  # the part of the photo that the grid covers, as shares of its width and height
    leading: int = 0  # tokens before the grid that have no place, such as a class token
    tiles: tuple[int, int] = (0, 0)  # the rows and columns of tiles, which come before a thumbnail of the whole

    @property
    def tokens(self) -> int:
        return self.leading + math.prod(self.grid) * (math.prod(self.tiles) + 1)

    def arrange(self, weights: np.ndarray) -> np.ndarray:
        """(maps, tokens) → (maps, rows, columns). The thumbnail's weight is spread smoothly over the tiles' tokens."""
        pictures = weights[:, self.leading :].reshape(len(weights), -1, *self.grid)
        whole, (down, across) = pictures[:, -1], self.tiles
        if not down:
            return whole
        spread = interpolate(torch.tensor(whole[None]), scale_factor=self.tiles, mode="bilinear")[0].numpy()
        tiles = pictures[:, :-1].reshape(len(weights), down, across, *self.grid)
        return spread / (down * across) + tiles.swapaxes(2, 3).reshape(spread.shape)


def _idefics3(config: Any, processor: Any, photo: Image.Image, inputs: Any) -> Layout:
    """The photo is stretched to a whole number of tiles, and the prompt names each tile's row and column."""
    side, prompt = math.isqrt(processor.image_seq_len), processor.tokenizer.decode(inputs["input_ids"][0])
    return Layout((side, side), tiles=(prompt.count("_col_1>"), prompt.count("<row_1_")))


def _qwen(config: Any, processor: Any, photo: Image.Image, inputs: Any) -> Layout:
    """The whole photo is stretched to a whole number of tokens, each a square of patches."""
    rows, columns = (inputs["image_grid_thw"][0, 1:] // config.vision_config.spatial_merge_size).tolist()
    return Layout((rows, columns))


def _llava(config: Any, processor: Any, photo: Image.Image, inputs: Any) -> Layout:
    vision = config.vision_config
    class_tokens = _named(vision, {"clip_vision_model": 1, "siglip_vision_model": 0})
    dropped = config.vision_feature_select_strategy == "default"
    return _patches(processor, photo, inputs, vision.patch_size, class_tokens - dropped)


def _encoder_decoder(config: Any, processor: Any, photo: Image.Image, inputs: Any) -> Layout:
    encoder = config.encoder
    class_tokens = _named(encoder, {"vit": 1, "deit": 2, "donut-swin": 0})
    halvings = len(encoder.depths) - 1 if encoder.model_type == "donut-swin" else 0
    return _patches(processor, photo, inputs, encoder.patch_size * 2**halvings, class_tokens)


def _patches(processor: Any, photo: Image.Image, inputs: Any, patch: int, leading: int) -> Layout:
    height, width = inputs["pixel_values"].shape[-2:]
    rows, columns = height // patch, width // patch
    return Layout((rows, columns), _box(processor.image_processor, photo.size, rows * patch, columns * patch), leading)


def _box(image_processor: Any, size: tuple[int, int], height: int, width: int) -> Box:
    """The part of a photo that fills the first `height` × `width` pixels of the model's input.

    Processors resize, crop and pad by many options, so this is measured on a picture whose colours are coordinates.
    Taking away its negative cancels the padding, whatever its colour.
    """
    if getattr(image_processor, "do_crop_margin", False):
        raise SatError("This processor crops each photo by its content. Load it with do_crop_margin=False.")
    across, down = (((np.arange(side) + 0.5) * 255 / side).round().astype(np.uint8) for side in size)
    ramp = np.stack(np.broadcast_arrays(across, down[:, None], np.uint8(255)), -1)
    pair = [Image.fromarray(ramp), Image.fromarray(255 - ramp)]
    first, second = image_processor(pair, do_normalize=False, return_tensors="pt")["pixel_values"].float().numpy()
    red, green, blue = (first - second + 1) / 2
    rows, columns = np.nonzero(blue > 0.99)
    (wide, left), (high, top) = (
        np.polyfit(places + 0.5, colour[rows, columns], 1) for places, colour in ((columns, red), (rows, green))
    )
    if min(wide * width, high * height) < 0.01:
        raise SatError("This processor turns the photo. Load it with do_align_long_axis=False.")
    return left, top, left + wide * width, top + high * height


_LAYOUTS: dict[str, Callable[[Any, Any, Image.Image, Any], Layout]] = {
    **dict.fromkeys(("idefics3", "smolvlm"), _idefics3),
    "llava": _llava,
    **dict.fromkeys(("qwen2_vl", "qwen2_5_vl", "qwen3_vl", "qwen3_vl_moe", "qwen3_5", "qwen3_5_moe"), _qwen),
    "vision-encoder-decoder": _encoder_decoder,
}


def layout_reader(config: Any) -> Callable[[Any, Any, Image.Image, Any], Layout]:
    return _named(config, _LAYOUTS)


def _named(config: Any, known: dict[str, Any]) -> Any:
    if config.model_type not in known:
        raise SatError(
            f"It is not known where the image tokens of a {config.model_type!r} model lie on the photo. The known "
            f"kinds are {', '.join(known)}. For another, give its maps to CaptionTrace.from_maps."
        )
    return known[config.model_type]
