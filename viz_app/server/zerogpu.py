"""ZeroGPU Spaces. The app stays on their CPU: a photo takes less time there than a turn on the GPU can take to come."""

import copy
from typing import TYPE_CHECKING, Any

import spaces

if TYPE_CHECKING:
    from sat_model.encoders.networks import Encoder

# A visitor's daily quota is checked against the time requested, not the time used.
GPU_SECONDS = 5


def start_without_a_gpu() -> None:
    """ZeroGPU stops a Space that declares no GPU function, so declare one that is never called."""
    spaces.GPU(duration=GPU_SECONDS)(lambda: None)


def with_zerogpu(encoder: "Encoder", device: str = "cuda") -> "Encoder":
    """A new encoder that waits for a turn on the GPU, for a Space of your own whose encoder is too slow on the CPU.

    Call it before the app launches: ZeroGPU collects its functions and weights then.
    """
    on_cpu = encoder.network
    on_gpu = copy.deepcopy(encoder.module).to(device)

    @spaces.GPU(duration=GPU_SECONDS)
    def borrow_gpu(pixels: Any) -> Any:
        return on_gpu(pixels.to(device)).cpu()  # The result is pickled back from a forked process.

    def encode(pixels: Any) -> Any:
        try:
            return borrow_gpu(pixels)
        except Exception:  # A spent quota, a failing scheduler and its HTTP client each raise their own kind.
            return on_cpu(pixels)

    return encoder.with_network(encode)


def encode_on_zerogpu(encoder: "Encoder", device: str = "cuda") -> None:
    """`with_zerogpu` for programs that want their own encoder changed in place. The app never calls it."""
    encoder.network = with_zerogpu(encoder, device).network
