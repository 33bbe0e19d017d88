"""Running a model on a photo, and keeping its attention from the answer's tokens to the image's."""

import copy
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from PIL import Image

from ..errors import SatError
from ..trace import MAX_TOKENS
from .layouts import Layout, layout_reader

DEFAULT_PROMPT = "Describe this photo in one short sentence."
_RECORDING = "sat_recording"
_on_attention: ContextVar[Callable[..., None]] = ContextVar("on_attention")


@dataclass(frozen=True)
class Recording:
    pieces: list[str]  # the text that each of the answer's tokens adds
    # For each layer that has softmax attention, a function that gives (pieces + 1, heads, image tokens). Row t writes
    # piece t, and row t + 1 reads it. So only one layer's weights need be in memory.
    layers: dict[int, Callable[[], torch.Tensor]]
    layout: Layout
    cut_short: bool

    def attention(self, layer: int) -> np.ndarray:
        if layer not in self.layers:
            raise SatError(f"Layer {layer} has no softmax attention. These do: {', '.join(map(str, self.layers))}.")
        weights = self.layers[layer]().cpu().numpy()
        if weights.shape[-1] != self.layout.tokens or self.layout.leading < 0:
            raise SatError(f"The model's {weights.shape[-1]} image tokens do not fit its grid of {self.layout.grid}.")
        return weights


def _recording_attention(fused: Any, module: Any, query: Any, key: Any, *others: Any, **options: Any) -> Any:
    """The fused kernel gives the result, so the prompt's square matrix of weights is never made."""
    _on_attention.get()(module.layer_idx, query, key, options["scaling"])
    return fused(module, query, key, *others, **options)


@torch.no_grad()
def record(
    model: Any,
    processor: Any,
    photo: Image.Image,
    prompt: str | None,
    answer: str | None,
    max_new_tokens: int = MAX_TOKENS,
) -> Recording:
    """The model's greedy answer, or the given one."""
    if not (hasattr(processor, "tokenizer") and hasattr(processor, "image_processor")):
        raise SatError(
            f"The processor must hold an image processor and a tokenizer, and a {type(processor).__name__} does not. "
            "Load it with the model's own class, such as TrOCRProcessor."
        )
    if not all(isinstance(text, str | None) for text in (prompt, answer)):
        raise SatError("The prompt and the answer must be text.")
    read_layout, tokenizer = layout_reader(model.config), processor.tokenizer
    # A copy that shares the weights can be set up freely, even while another thread runs the caller's model.
    model = copy.deepcopy(model, {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}).eval()
    if model.config.is_encoder_decoder:
        text, run = prompt or "", _cross_attention
        inputs = processor.image_processor(photo, return_tensors="pt")
        if prompt:
            inputs["decoder_input_ids"] = tokenizer.encode(prompt, add_special_tokens=False, return_tensors="pt")
    else:
        question = {"type": "text", "text": DEFAULT_PROMPT if prompt is None else prompt}
        chat = [{"role": "user", "content": [{"type": "image", "image": photo}, question]}]
        template = partial(processor.apply_chat_template, chat, add_generation_prompt=True)
        text, inputs, run = template(), template(tokenize=True, return_dict=True, return_tensors="pt"), _self_attention
    layout = read_layout(model.config, processor, photo, inputs)
    # One token more than the answer's is written, so that the last of those is read.
    settings: dict[str, Any] = {
        "max_new_tokens": max_new_tokens + 1,
        "do_sample": False,
        "num_beams": 1,
        "use_cache": True,
    }
    if answer is not None:
        given = tokenizer.encode(" " * bool(text[-1:].strip()) + answer.strip(), add_special_tokens=False)
        if not answer.strip() or len(given) > MAX_TOKENS:
            raise SatError(f"The answer must have 1 to {MAX_TOKENS:,} tokens.")
        settings |= {"max_new_tokens": len(given) + 1, "logits_processor": [_forcing(given)]}
    tokens, layers = run(model, inputs.to(model.device, model.dtype), settings)
    *written, last = tokens
    cut_short = answer is None and len(written) == max_new_tokens and last not in tokenizer.all_special_ids
    return Recording(_pieces(tokenizer, written), layers, layout, cut_short)


def _self_attention(model: Any, inputs: Any, settings: dict[str, Any]) -> tuple[list[int], dict[int, Any]]:
    """The image's tokens are part of the prompt. This keeps the query that wrote each token, and the cache's keys."""
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(_RECORDING, partial(_recording_attention, AttentionInterface()["sdpa"]))
    AttentionMaskInterface.register(_RECORDING, AttentionMaskInterface()["sdpa"])
    prompt = inputs["input_ids"][0]
    queries, keys = defaultdict[int, list[torch.Tensor]](list), {}

    def keep(layer: int, query: torch.Tensor, key: torch.Tensor, scaling: float) -> None:
        if key.shape[2] < len(prompt) + len(queries[layer]):
            raise SatError("The text is longer than this model's sliding window. Give a smaller photo or less text.")
        queries[layer].append(query[0, :, -1].float() * scaling)
        keys[layer] = key[0]

    def weights(layer: int) -> torch.Tensor:
        asked, key = torch.stack(queries[layer]), keys[layer].float()
        # Several heads may share one head's keys.
        scores = torch.einsum("tkgd,knd->tkgn", asked.unflatten(1, (len(key), -1)), key).flatten(1, 2)
        later = torch.ones_like(scores[:, 0], dtype=torch.bool).triu(len(prompt))
        image = torch.where(prompt == model.config.image_token_id)[0].to(key.device)
        return scores.masked_fill(later[:, None], -torch.inf).softmax(-1)[..., image]

    model.set_attn_implementation({"text_config": _RECORDING})
    token = _on_attention.set(keep)
    try:
        sequence = model.generate(**inputs, **settings, return_dict_in_generate=False)[0]
    finally:
        _on_attention.reset(token)
    return sequence[len(prompt) :].tolist(), {layer: partial(weights, layer) for layer in keys}


def _cross_attention(model: Any, inputs: Any, settings: dict[str, Any]) -> tuple[list[int], dict[int, Any]]:
    """The encoder runs apart, or its own attention would be returned too."""
    model.decoder.set_attn_implementation("eager")
    inputs["encoder_outputs"] = model.encoder(inputs.pop("pixel_values"))
    result = model.generate(**inputs, **settings, output_attentions=True, return_dict_in_generate=True)
    steps = result.cross_attentions

    def weights(layer: int) -> torch.Tensor:
        return torch.stack([step[layer][0, :, -1] for step in steps]).float()

    return result.sequences[0, -len(steps) :].tolist(), {at: partial(weights, at) for at in range(len(steps[0]))}


def _forcing(tokens: list[int]) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    remaining = iter(tokens)

    def force(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        forced = torch.full_like(scores, -torch.inf)
        forced[:, next(remaining, tokens[-1])] = 0
        return forced

    return force


def _pieces(tokenizer: Any, tokens: list[int]) -> list[str]:
    """A token decoded alone may lose its space, or be part of a character. So each adds to the text before it."""
    options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
    texts = [tokenizer.decode(tokens[:count], **options).rstrip("\ufffd") for count in range(len(tokens) + 1)]
    return [after[len(before) :] for before, after in pairwise(texts)]
