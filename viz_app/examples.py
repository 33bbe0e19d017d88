"""The example photos, and the traces stored for them so that the page opens before the model has loaded.

`python -m viz_app.examples` stores them again after a checkpoint, a photo or the model's code has changed.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sat_model
from sat_model import PhotoError, SatError
from sat_model.catalog import ASSETS
from sat_model.machine.terminal import to_stderr, well_formed
from sat_model.photos import display_copy, open_photo, photos_in
from sat_model.storage.files import write_atomically
from sat_model.trace import jpeg_url

from .scenes import compute_scene

FOLDER = ASSETS / "examples"
THUMBNAIL_SIDE = 128
_CAPTIONING_CODE = ("model.py", "search.py", "gaze.py", "captioner.py", "loading.py", "vocab.py", "encoders/*.py")


@dataclass(frozen=True)
class Example:
    id: str
    title: str
    path: Path
    credit: str = ""
    traces: Path | None = None

    def card(self) -> dict[str, str]:
        thumbnail = display_copy(open_photo(self.path).decode(), THUMBNAIL_SIDE)
        return {"id": self.id, "title": self.title, "credit": self.credit, "thumbnail": jpeg_url(thumbnail)}

    def stored_scene(self) -> dict[str, Any] | None:
        if self.traces is None:
            return None
        # The shipped photos are already screen-sized and free of metadata.
        return {**json.loads(self.traces.read_bytes()), "photo": jpeg_url(self.path.read_bytes())}


def shipped_examples() -> list[Example]:
    return [
        Example(
            id=entry["id"],
            title=entry["title"],
            path=FOLDER / f"{entry['id']}.jpg",
            credit=f"Photo: {entry['author']}, {entry['licence']}",
            traces=FOLDER / "traces" / f"{entry['id']}.json",
        )
        for entry in json.loads((FOLDER / "credits.json").read_bytes())
    ]


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = photos_in(path) if path.is_dir() else [path]
        if not found:
            raise SatError(f"{path} holds no photos.")
        files += found
    return files


def own_examples(paths: Sequence[Path]) -> tuple[list[Example], list[PhotoError]]:
    """A lecturer's photos or folders of photos, and what was wrong with those that cannot be used."""
    examples: dict[str, Example] = {}
    problems = []
    for path in expand_folders(paths):
        try:
            open_photo(path).decode()
        except PhotoError as error:
            to_stderr(f"sat: left out: {error}")
            problems.append(error)
            continue
        identifier = well_formed(path.name if path.suffix else f"{path.name}.")  # never a shipped example's id
        while identifier in examples:
            identifier += "+"
        examples[identifier] = Example(identifier, well_formed(path.stem), path)
    return list(examples.values()), problems


def code_digest() -> str:
    """Of the source files that decide a caption. It needs no torch, and is the same under any line endings."""
    package = Path(sat_model.__file__).parent
    files = [file for pattern in _CAPTIONING_CODE for file in sorted(package.glob(pattern))]
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()[:16]


def store_traces() -> None:
    models = [sat_model.load(name, device="cpu") for name in sat_model.find_checkpoints()]
    for example in shipped_examples():
        assert example.traces
        scene = compute_scene(example.path, models).to_dict(photo=False) | {"code": code_digest()}
        write_atomically(example.traces, json.dumps(scene, separators=(",", ":")).encode())


if __name__ == "__main__":
    store_traces()
