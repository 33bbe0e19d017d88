"""The server's models: loaded when first needed, each succeeding or failing by itself."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from PIL import Image

import sat_model
from sat_model import EncoderError, SatError
from sat_model.catalog import describe
from sat_model.machine.terminal import to_stderr

Loader = Callable[[Path], "sat_model.Captioner"]


class Models:
    """`one_at_a_time` is for a device that two threads must not use at once. Hold `device_lock` to use a model.

    Why a model failed goes to the console alone, because the reason may name the server's files.
    """

    def __init__(self, checkpoints: Mapping[str, Path], load: Loader, one_at_a_time: bool = False) -> None:
        self.device_lock: AbstractContextManager[object] = threading.RLock() if one_at_a_time else nullcontext()
        self.checkpoints, self._load = checkpoints, load
        self._outcomes: dict[str, sat_model.Captioner | Exception] = {}
        self._loading = threading.Lock()

    @property
    def lack_an_encoder(self) -> bool:
        """That is the one failure that can pass, when the network returns."""
        return any(isinstance(outcome, EncoderError) for outcome in self._outcomes.values())

    def working(self) -> dict[str, "sat_model.Captioner"]:
        """Only the first attempt is waited for. After it, a failure is told at once, until `load` mends it."""
        outcomes = self.load(retry=False)
        working = {name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, Exception)}
        return working or {name: self.named(name) for name in outcomes}

    def named(self, name: str) -> "sat_model.Captioner":
        if name not in self.checkpoints:
            raise SatError(f"There is no model named {name!r}. Choose from: {', '.join(self.checkpoints)}.")
        outcome = self.load(retry=False)[name]
        if isinstance(outcome, EncoderError):
            raise EncoderError(
                "The server could not download or read the encoder, which new captions need. Tell whoever runs it, "
                "and try again in a minute."
            )
        if isinstance(outcome, Exception):
            raise SatError(f"The model {name} could not be loaded. The server's console says why.")
        return outcome

    def load(self, retry: bool = True) -> dict[str, "sat_model.Captioner | Exception"]:
        """Tries every model once, and with `retry` those that lacked their encoder again."""
        if retry or not self._outcomes:
            with self.device_lock, self._loading:
                if retry or not self._outcomes:  # Another thread may have loaded them meanwhile.
                    self._load_missing()
        return self._outcomes

    def _load_missing(self) -> None:
        outcomes = dict(self._outcomes)
        missing: dict[str, EncoderError] = {}  # Each encoder is waited for once, however many models share it.
        for name, path in self.checkpoints.items():
            if name in outcomes and not isinstance(outcomes[name], EncoderError):
                continue
            try:
                encoder = describe(path).encoder
                outcomes[name] = missing.get(encoder) or self._load(path)
            except EncoderError as error:
                if name not in outcomes:
                    to_stderr(f"sat: {error} The server keeps trying. Until then, the stored examples work.")
                outcomes[name] = missing[encoder] = error
            except Exception as error:  # A student's own model can fail in any way at all.
                to_stderr(f"sat: left out the model {name}: {error}")
                outcomes[name] = error
        self._outcomes = outcomes


def loader(device: str | None, encoder_dir: Path | None, threads: int, fast: bool) -> Loader:
    def load(path: Path) -> "sat_model.Captioner":
        from sat_model.machine.device import use_cpu_threads

        use_cpu_threads(threads)
        captioner = sat_model.load(path, device=device, encoder_dir=encoder_dir, fast=fast)
        # A model whose training diverged loads well enough, and would then spoil every comparison.
        captioner.caption(Image.new("RGB", (32, 32), "grey"), beam=1, max_words=2)
        return captioner

    return load
