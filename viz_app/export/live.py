"""A static site whose models run in the visitor's browser. `static/backends/browser/` reads what is written here."""

import gzip
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sat_model
from sat_model import SatError, trace
from sat_model.catalog import DEFAULT_MODEL
from sat_model.photos import MAX_BYTES, open_photo
from sat_model.trace import Decoding

from ..examples import Example
from ..pages import STATIC
from ..questions import MAX_SENTENCE_CHARACTERS, QUESTIONS
from .runtime import SCRIPT, WASM

Json = dict[str, Any]
_LIMITS = {
    "maxWords": trace.MAX_WORDS,
    "maxBytes": MAX_BYTES,
    "maxSentence": MAX_SENTENCE_CHARACTERS,
    "maxName": trace.MAX_NAME_LENGTH,
}


class _Folder:
    """The site's files by path. A name holds a hash of the content, so no cache can mix two exports."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def add(self, stem: str, suffix: str, content: bytes) -> str:
        path = f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"
        self.files[path] = content
        return path

    def add_download(self, stem: str, suffix: str, content: bytes) -> Json:
        # Hosts seldom compress binary files. They may mark a ".gz" as already encoded, and then the browser unpacks it.
        packed = gzip.compress(content, 6, mtime=0)
        return {"path": self.add(stem, f"{suffix}.gzip", packed), "bytes": len(packed)}


def require_exporter() -> None:
    if not find_spec("onnxscript"):
        raise SatError('A live site needs the ONNX exporter. In the project\'s folder, run: pip install -e ".[live]"')


def live_files(
    models: Sequence["sat_model.Captioner"],
    examples: Sequence[Example],
    scenes: Mapping[str, Json],
    runtime: Mapping[str, bytes],
    encoder_dir: Path | None,
) -> tuple[Json, dict[str, bytes]]:
    """The page's description of the folder, and the files beside the page."""
    folder = _Folder()
    by_encoder = {model.info.encoder: model for model in models}
    folder.files["runtime/onnxruntime.js"] = runtime[SCRIPT]  # Some hosts do not serve ".mjs" as a script.
    site = {
        "worker": folder.add("runtime/worker", ".js", (STATIC / "bundle" / "worker.js").read_bytes()),
        "runtime": folder.add_download("runtime/onnxruntime", ".wasm", runtime[WASM]),
        "encoders": {name: _encoder(folder, model, encoder_dir) for name, model in by_encoder.items()},
        "models": _decoders(folder, models),
        "defaultModel": DEFAULT_MODEL,
        "examples": {example.id: _example(folder, example, scenes[example.id], by_encoder) for example in examples},
        "known": _known_answer(next(model for model in models if model.info.name == DEFAULT_MODEL), examples[0]),
        "questions": QUESTIONS,
        "decoding": {name: value for name, value in asdict(Decoding()).items() if name != "hidden"},
        "traceVersion": trace.TRACE_VERSION,
        "limits": _LIMITS,
    }
    return site | {"downloads": [path for path in folder.files if path.endswith(".gzip")]}, folder.files


def _encoder(folder: _Folder, model: "sat_model.Captioner", encoder_dir: Path | None) -> Json:
    from sat_model.portable import encoder_file

    encoder = model.photos.encoder
    return {
        "side": encoder.spec.side,
        "isTransformer": encoder.spec.transformer,
        "file": folder.add_download(f"models/{encoder.name}", ".onnx", encoder_file(encoder.name, encoder_dir)),
    }


def _decoders(folder: _Folder, models: Sequence["sat_model.Captioner"]) -> list[Json]:
    from sat_model.portable import decoder_files

    described = []
    for model, graphs in zip(models, decoder_files(models), strict=True):
        info = asdict(model.info)
        variant = {name: info.pop(name) for name in ("score", "family", "edited", "started_from")}
        files = {name: folder.add_download(f"models/{name}", ".onnx", graph) for name, graph in graphs.items()}
        words = {"words": model.vocabulary.words, "small_words": model.vocabulary.small_words}
        vocabulary = folder.add_download("models/vocabulary", ".json", json.dumps(words).encode())
        described.append(
            {"info": info, "variant": variant, "maxWords": model.max_words, "vocabulary": vocabulary, **files}
        )
    return described


def _known_answer(model: "sat_model.Captioner", example: Example) -> Json:
    """What a browser must compute before it is trusted."""
    known = model.follow(example.path, "a").to_dict(digits=4)
    return {"example": example.id, **{key: known[key] for key in ("text", "alpha", "log_prob")}}


def _example(folder: _Folder, example: Example, scene: Json, by_encoder: Mapping[str, "sat_model.Captioner"]) -> Json:
    from sat_model.portable import resized_pixels

    photo, encoded = open_photo(example.path), {}
    for name, model in by_encoder.items():
        arrays = {
            "pixels": resized_pixels(model.photos.encoder, photo.decode()),
            "features": model.encode(photo).features.cpu().numpy().astype("<f4"),
        }
        encoded[name] = {part: folder.add_download(f"examples/{part}", "", a.tobytes()) for part, a in arrays.items()}
    script = f"document.currentScript.scene = {json.dumps(scene, separators=(',', ':'))};"
    return {"name": scene["name"], "scene": folder.add("examples/scene", ".js", script.encode()), "encoded": encoded}
