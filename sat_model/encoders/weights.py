"""Finding an encoder's published weights, and knowing them again."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import huggingface_hub as hub
from torch import Tensor

from ..errors import EncoderError

WEIGHTS_FILE = "model.safetensors"
FOLDER_VARIABLE = "SAT_ENCODER_DIR"
PATIENCE_SECONDS = 5  # for each of the Hub's addresses


def download(repository: str, revision: str | None) -> Path:
    """The weights' file in the Hugging Face cache. The network is used only if it is not yet there."""
    if isinstance(cached := hub.try_to_load_from_cache(repository, WEIGHTS_FILE, revision=revision), str):
        return Path(cached)
    try:
        # This asks once. With no network, the download itself would wait and try again for minutes.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, WEIGHTS_FILE, revision=revision), timeout=PATIENCE_SECONDS)
        return Path(hub.hf_hub_download(repository, WEIGHTS_FILE, revision=revision))
    except Exception as error:  # The Hub client passes on its HTTP library's errors, which vary by release.
        raise EncoderError(
            f"The encoder {repository} could not be downloaded from huggingface.co ({error}). Check the "
            f"internet connection and try again, or put its {WEIGHTS_FILE} in a folder and name that folder with "
            "--encoder-dir."
        ) from error


def fingerprint(weights: Mapping[str, Tensor]) -> str:
    """A hash of the weights' values, so that saving them again keeps it."""
    digests = [hashlib.sha256(tensor.float().numpy().data).digest() for tensor in weights.values()]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
