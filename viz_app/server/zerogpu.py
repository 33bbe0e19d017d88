"""On a ZeroGPU Space the encoder borrows the GPU. The decoders are small, and stay on the CPU."""

import copy
from typing import TYPE_CHECKING, Any

import gradio as gr
import spaces

if TYPE_CHECKING:
    from sat_model.encoders.networks import Encoder

# A visitor's daily quota is checked against the time requested, not the time used.
GPU_SECONDS = 5


def encode_on_zerogpu(encoder: "Encoder", device: str = "cuda") -> None:
    """Call before the app launches: ZeroGPU collects its functions and weights then."""
    on_cpu = encoder.network
    on_gpu = copy.deepcopy(encoder.module).to(device)

    @spaces.GPU(duration=GPU_SECONDS)
    def borrow_gpu(pixels: Any) -> Any:
        return on_gpu(pixels.to(device)).cpu()  # The result is pickled back from a forked process.

    def encode(pixels: Any) -> Any:
        try:
            return borrow_gpu(pixels)
        except gr.Error:  # The visitor's quota is spent, or no GPU is free.
            return on_cpu(pixels)

    encoder.network = encode
