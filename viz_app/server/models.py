"""The server's models: loaded when first needed, each succeeding or failing by itself."""

import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from PIL import Image

import sat_model
from sat_model import SatError

Loader = Callable[[Path], "sat_model.Captioner"]


class Models:
    """`one_at_a_time` is for a device that two threads must not use at once. Hold `turn` while using a model."""

    def __init__(self, checkpoints: Mapping[str, Path], load: Loader, one_at_a_time: bool = False) -> None:
        self.turn: AbstractContextManager[object] = threading.RLock() if one_at_a_time else nullcontext()
        self._checkpoints, self._load = checkpoints, load
        self._working: dict[str, sat_model.Captioner] = {}
        self._failures: dict[str, str] = {}
        self._loading = threading.Lock()

    def working(self) -> dict[str, "sat_model.Captioner"]:
        """If none can be loaded, as with no network, this raises, and the next call tries again."""
        with self.turn, self._loading:
            if not self._working:
                self._load_all()
            return self._working

    def named(self, name: str) -> "sat_model.Captioner":
        if name not in self._checkpoints:
            raise SatError(f"There is no model named {name!r}. Choose from: {', '.join(self._checkpoints)}.")
        if name not in self.working():
            raise SatError(f"The model {name} could not be loaded: {self._failures[name]}")
        return self._working[name]

    def _load_all(self) -> None:
        errors = {}
        for name, path in self._checkpoints.items():
            try:
                self._working[name] = self._load(path)
            except Exception as error:  # A student's own model can fail in any way at all.
                errors[name] = error
        if errors and not self._working:
            raise next(iter(errors.values()))
        self._failures = {name: str(error) for name, error in errors.items()}
        for name, failure in self._failures.items():
            print(f"sat: left out the model {name}: {failure}", file=sys.stderr, flush=True)


def loader(device: str | None, encoder_dir: Path | None, threads: int, fast: bool) -> Loader:
    def load(path: Path) -> "sat_model.Captioner":
        from sat_model.machine.device import use_cpu_threads

        use_cpu_threads(threads)
        captioner = sat_model.load(path, device=device, encoder_dir=encoder_dir, fast=fast)
        # A model whose training diverged loads well enough, and would then spoil every comparison.
        captioner.caption(Image.new("RGB", (32, 32), "grey"), beam=1, max_words=2)
        return captioner

    return load
