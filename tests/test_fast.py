import copy

import pytest
import torch

from sat_model import search
from sat_model.catalog import locate
from sat_model.checkpoint import load_checkpoint
from sat_model.encoders.fast import speed_up_encoder
from sat_model.encoders.networks import Encoder
from sat_model.fast import speed_up
from sat_model.photos import open_photo

from .helpers import DOG, EXAMPLES

FEATURES = torch.randn(1, 196, 384, generator=torch.Generator().manual_seed(0))


def log_probs(decoder):
    return search.follow(decoder, decoder.annotate(FEATURES), torch.tensor([[[3, 9, 20, 1]]]), search.Gaze()).log_probs


def assert_same(first, second):
    with torch.inference_mode():
        torch.testing.assert_close(log_probs(first), log_probs(second), atol=1e-4, rtol=1e-4)


@pytest.fixture
def plain():
    return load_checkpoint(locate("soft-0"), torch.device("cpu")).decoder


def test_packing_changes_no_result_even_after_a_student_edits_a_copy(plain):
    packed = speed_up(copy.deepcopy(plain))
    assert_same(packed, plain)
    edited = copy.deepcopy(packed)
    for decoder in (edited, plain):
        decoder.T_z.weight.zero_()
        decoder.E.mul_(1.001)  # no longer exact in float16
    assert_same(edited, plain)
    with pytest.raises(AssertionError):
        assert_same(packed, plain)


def test_gradients_still_flow(plain):
    decoder = speed_up(plain).requires_grad_()
    log_probs(decoder)[0, :, 5].sum().backward()
    assert decoder.T_h.weight.grad.abs().max() > 0


@pytest.mark.parametrize("fbgemm", [True, False])
def test_the_fast_encoder_is_within_float16_of_the_librarys(monkeypatch, fbgemm):
    def missing(*_):
        raise RuntimeError("no engine")

    if not fbgemm:
        monkeypatch.setattr(torch.ops.quantized, "linear_prepack_fp16", missing)
    encoder = Encoder("dinov2-small", torch.device("cpu"))
    photos = [open_photo(path).decode() for path in (DOG, EXAMPLES / "band.jpg")]
    exact = encoder.encode(photos)
    fast = speed_up_encoder(encoder).encode(photos)
    assert (encoder.network is not encoder.module) == (
        fbgemm and "fbgemm" in torch.backends.quantized.supported_engines
    )
    assert (fast - exact).norm() / exact.norm() < 1e-3
