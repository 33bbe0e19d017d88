"""Folders that can be published: a Gradio Space, and a static site with or without the models."""

import shutil
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from tqdm import tqdm

import sat_model
from sat_model import SatError
from sat_model.catalog import ASSETS, describe
from sat_model.encoders.networks import ENCODERS
from sat_model.machine.terminal import to_stderr

from ..examples import Example, shipped_examples
from ..pages import TITLE, course_data, standalone_page
from ..scenes import compute_scene
from .live import live_files, require_exporter
from .runtime import PACKAGE, runtime_files

ZEROGPU_TORCH = "torch>=2.8,<2.12"  # ZeroGPU runs only the releases that it lists.
_SPACE_APP = '''"""The Space's entry point."""

import os

if os.environ.get("SPACES_ZERO_GPU"):
    import spaces  # noqa: F401  (it must be imported before torch)

from viz_app.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve"]))
'''
_ABOUT = f"""# {TITLE}

See where an image captioner looks for each word (Xu et al., 2015).

The code is under the MIT licence. The models were trained on Flickr8k (Hodosh, Young and Hockenmaier, 2013)
and MS COCO (Lin et al., 2014), and are for research and teaching only. Each example photo is credited on the page.
"""
_ABOUT_LIVE = f"""
The models run in your browser, and no photo leaves your device. `runtime/` holds {PACKAGE}, © Microsoft
Corporation, under the MIT licence. The default encoder in `models/` is Meta's DINOv2 (Oquab et al., 2023), under the
Apache 2.0 licence, with its weights rounded to 8 bits.
"""
# With these headers a browser lets WebAssembly use several threads. The site works without them.
_ISOLATION = """
  cross-origin-embedder-policy: require-corp
  cross-origin-opener-policy: same-origin
  cross-origin-resource-policy: cross-origin"""


def write_space(folder: Path) -> None:
    _require_empty(folder)
    clutter = shutil.ignore_patterns("__pycache__", "assets", "pictures")
    for source in (Path(sat_model.__file__).parent, Path(__file__).parents[1], ASSETS):
        shutil.copytree(source, folder / source.name, ignore=clutter)
    encoders = {ENCODERS[describe(path).encoder] for path in sat_model.find_checkpoints().values()}
    settings = {
        "sdk": "gradio",
        "sdk_version": metadata.version("gradio"),
        "python_version": '"3.12"',
        "app_file": "app.py",
        "preload_from_hub": "".join(f"\n  - {spec.repository} {','.join(spec.files)}" for spec in encoders),
    }
    # A Space installs gradio itself, at sdk_version.
    requirements = [
        ZEROGPU_TORCH if line.startswith("torch>") else line
        for line in _project_file("requirements.txt").splitlines()
        if not line.startswith("gradio")
    ]
    files = {
        "README.md": _readme(settings),
        "app.py": _SPACE_APP,
        "requirements.txt": "\n".join([*requirements, "spaces", ""]),
        "LICENSE": _project_file("LICENSE"),
    }
    _write(folder, files)


def write_site(
    folder: Path,
    added: Sequence[Example],
    device: str | None,
    encoder_dir: Path | None,
    fast: bool = True,
    *,
    checkpoints: Sequence[Path] = (),
    live: bool = False,
    runtime_dir: Path | None = None,
) -> None:
    """The lesson needs the shipped examples, so `added` photos join them. `checkpoints` are folders of more models."""
    _require_empty(folder)
    paths = list(sat_model.find_checkpoints(checkpoints).values())
    if live:
        require_exporter()
    runtime = runtime_files(runtime_dir) if live else {}
    examples = [*added, *shipped_examples()]
    # Stored traces cover only the shipped models, as they were before anyone edited them.
    to_caption = examples if live or checkpoints else added
    models = [sat_model.load(path, device=device, encoder_dir=encoder_dir, fast=fast) for path in paths if to_caption]
    scenes = {example.id: example.stored_scene() or {} for example in examples}
    for example in tqdm(to_caption, "Captioning", unit="photo", delay=2):
        scene = compute_scene(example.path, models).to_dict()
        scenes[example.id] = scene | {"photo": scenes[example.id].get("photo", scene["photo"])}

    # All data goes inside the page, because a browser will not fetch from file:// addresses.
    data = course_data([example.card() for example in examples], scenes, paths)
    settings, about = {"sdk": "static", "app_file": "index.html"}, _ABOUT
    files: dict[str, bytes] = {}
    if live:
        to_stderr("Writing the models as ONNX, which takes about a minute.")
        data["live"], files = live_files(models, examples, scenes, runtime, encoder_dir)
        data["scenes"] = {data["opening"]: scenes[data["opening"]]}
        settings["custom_headers"], about = _ISOLATION, about + _ABOUT_LIVE
        files |= {".nojekyll": b"", "LICENSE": _project_file("LICENSE").encode()}
    _write(folder, {**files, "index.html": standalone_page(data), "README.md": _readme(settings, about)})


def _project_file(name: str) -> str:
    """A file from the checkout's root. A wheel carries a copy with its assets."""
    return next(path for path in (ASSETS / name, ASSETS.parent / name) if path.is_file()).read_text(encoding="utf-8")


def _readme(settings: dict[str, str], about: str = _ABOUT) -> str:
    front_matter = {
        "title": TITLE,
        "emoji": "🔦",
        "colorFrom": "indigo",
        "colorTo": "yellow",
        "short_description": "See where an image captioner looks for each word",
        **settings,
    }
    lines = "".join(f"{key}: {value}\n" for key, value in front_matter.items()).replace(": \n", ":\n")
    return f"---\n{lines}---\n\n{about}"


def _require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SatError(f"{folder} already exists and is not an empty folder. Choose a new one.")


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
