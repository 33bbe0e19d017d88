"""Our DINOv2 against the library's, and the way to its weights."""

import socket
from functools import partial

import huggingface_hub
import numpy as np
import pytest
import torch

import sat_model
from sat_model import EncoderError
from sat_model.encoders import weights
from sat_model.encoders.colour import MEAN, STD
from sat_model.encoders.networks import find_weights
from sat_model.packing import PackedLinear
from sat_model.photos import open_photo
from tests.support.helpers import CAT, DOG

PHOTOS = [open_photo(path).decode() for path in (DOG, CAT)]


@pytest.fixture(scope="module")
def library():
    from transformers import Dinov2Config, Dinov2Model

    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(find_weights("dinov2-small"), config=config, attn_implementation="eager")
    return model.eval().requires_grad_(False)


def relative_error(found, expected):
    return (found - expected).norm() / expected.norm()


@pytest.mark.parametrize(("fast", "tolerance"), [(True, 1e-3), (False, 1e-4)])
def test_features_are_those_of_transformers_on_torchvisions_pixels(library, fast, tolerance):
    from torchvision.transforms import v2

    resize, scale = v2.Resize((196, 196), v2.InterpolationMode.BICUBIC), v2.ToDtype(torch.float32, scale=True)
    preprocess = v2.Compose([resize, v2.ToImage(), scale, v2.Normalize(MEAN, STD)])
    expected = library(torch.stack([preprocess(photo) for photo in PHOTOS])).last_hidden_state[:, 1:]
    encoder = sat_model.load(device="cpu", fast=fast).photos.encoder
    assert relative_error(encoder([encoder.preprocess(photo) for photo in PHOTOS]), expected) < tolerance
    has_packing = "fbgemm" in torch.backends.quantized.supported_engines
    assert isinstance(encoder.network.blocks[0].widen, PackedLinear) == (fast and has_packing)


def test_self_attention_is_that_of_transformers(library):
    captioner = sat_model.load(device="cpu", fast=False)
    layers = library(captioner.encode(DOG).pixels.float()[None].clone(), output_attentions=True).attentions
    expected, found = torch.cat(layers)[:, :, 1 + 33].numpy(), captioner.self_attention(DOG, 33)
    np.testing.assert_allclose(found.weights.reshape(12, 6, 196), expected[..., 1:], atol=1e-4)
    np.testing.assert_allclose(found.class_token, expected[..., 0], atol=1e-4)


def test_hiding_cells_equals_leaving_their_tokens_out(library):
    captioner = sat_model.load(device="cpu", fast=False)
    encoder, hidden = captioner.photos.encoder, torch.arange(196) % 14 < 5
    pixels = encoder.preprocess(PHOTOS[0])
    tokens = library.embeddings(pixels[None])[:, [True, *(~hidden).tolist()]]
    expected = library.layernorm(library.encoder(tokens).last_hidden_state)[:, 1:]
    assert relative_error(encoder.cells_without(pixels, hidden)[:, ~hidden, :384], expected) < 1e-4


def test_a_fingerprint_follows_the_values_and_not_their_names():
    ones = weights.fingerprint({"w": torch.ones(2)})
    assert weights.fingerprint({"renamed": torch.ones(2)}) == ones != weights.fingerprint({"w": torch.zeros(2)})


def test_a_hub_that_refuses_or_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", pytest.fail)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(weights, "PATIENCE_SECONDS", 0.2)
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        address = partial(huggingface_hub.hf_hub_url, endpoint=f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", address)
        for cause in ("refused", "timed out"):
            with pytest.raises(EncoderError, match=f"could not be downloaded.*{cause}.*--encoder-dir"):
                find_weights("dinov2-small")
            hub.listen()
