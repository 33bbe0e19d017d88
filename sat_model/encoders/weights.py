"""Finding an encoder's published weights, and knowing them again."""

import hashlib
import threading
from collections.abc import Mapping
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers
from torch import Tensor

from ..errors import EncoderError

WEIGHTS_FILE = "model.safetensors"
FOLDER_VARIABLE = "SAT_ENCODER_DIR"
PATIENCE_SECONDS = 8


def download(repository: str, revision: str | None) -> Path:
    """The weights' file in the Hugging Face cache. The network is used only if it is not yet there."""
    if isinstance(cached := hub.try_to_load_from_cache(repository, WEIGHTS_FILE, revision=revision), str):
        return Path(cached)
    try:
        _require_an_answer(hub.hf_hub_url(repository, WEIGHTS_FILE, revision=revision))
        return Path(hub.hf_hub_download(repository, WEIGHTS_FILE, revision=revision))
    except Exception as error:  # The Hub client passes on its HTTP library's errors, which vary by release.
        raise EncoderError(
            f"The encoder {repository} could not be downloaded from huggingface.co ({_cause(error)}). Check the "
            f"internet connection and try again, or put its {WEIGHTS_FILE} in a folder and name that folder with "
            "--encoder-dir."
        ) from error


def _require_an_answer(url: str) -> None:
    """Ask for the file's first byte, once. The client's own download would wait and try again for minutes."""
    outcome: list[Exception | None] = []

    def ask() -> None:
        headers = build_hf_headers() | {"Range": "bytes=0-0"}
        try:
            session, timeout = hub.get_session(), 2 * PATIENCE_SECONDS
            with session.stream("GET", url, headers=headers, follow_redirects=True, timeout=timeout) as answer:
                answer.raise_for_status()
            outcome.append(None)
        except Exception as error:
            outcome.append(error)

    # A time-out would cover neither the name's look-up nor the sum over a host's many addresses.
    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(PATIENCE_SECONDS)
    if error := outcome[0] if outcome else TimeoutError():
        raise error


def _cause(error: Exception) -> str:
    """A few words that hold no path or address, since a server's visitors read them."""
    if isinstance(error, TimeoutError):
        return f"no answer in {PATIENCE_SECONDS} seconds, as when a firewall drops the request"
    if (answer := getattr(error, "response", None)) is not None:
        return f"the answer was HTTP {answer.status_code}"
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    return getattr(error, "strerror", None) or "the connection failed"


def fingerprint(weights: Mapping[str, Tensor]) -> str:
    """A hash of the weights' values, so that saving them again keeps it."""
    digests = [hashlib.sha256(tensor.float().numpy().data).digest() for tensor in weights.values()]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
