"""Folders that can be published: a Gradio Space, and a static site."""

import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from tqdm import tqdm

import sat_model
from sat_model import SatError
from sat_model.catalog import ASSETS, describe
from sat_model.encoders.networks import ENCODERS

from ..examples import Example, shipped_examples
from ..pages import TITLE, course_data, standalone_page
from ..scenes import compute_scene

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
    folder: Path, added: Sequence[Example], device: str | None, encoder_dir: Path | None, fast: bool = True
) -> None:
    """The lesson needs the shipped examples, so `added` photos join them."""
    _require_empty(folder)
    scenes = {}
    for example in tqdm(added, "Captioning", unit="photo", delay=2):
        models = [
            sat_model.load(name, device=device, encoder_dir=encoder_dir, fast=fast)
            for name in sat_model.find_checkpoints()
        ]
        scenes[example.id] = compute_scene(example.path, models).to_dict()
    shipped = shipped_examples()
    stored = {example.id: example.stored_scene() for example in shipped}
    # All data goes inside the page, because a browser will not fetch from file:// addresses.
    data = course_data([example.card() for example in (*added, *shipped)], scenes | stored)
    _write(
        folder, {"index.html": standalone_page(data), "README.md": _readme({"sdk": "static", "app_file": "index.html"})}
    )


def _project_file(name: str) -> str:
    """A file from the checkout's root. A wheel carries a copy with its assets."""
    return next(path for path in (ASSETS / name, ASSETS.parent / name) if path.is_file()).read_text(encoding="utf-8")


def _readme(settings: dict[str, str]) -> str:
    front_matter = {
        "title": TITLE,
        "emoji": "🔦",
        "colorFrom": "indigo",
        "colorTo": "yellow",
        "short_description": "See where an image captioner looks for each word",
        **settings,
    }
    lines = "".join(f"{key}: {value}\n" for key, value in front_matter.items()).replace(": \n", ":\n")
    return f"---\n{lines}---\n\n{_ABOUT}"


def _require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SatError(f"{folder} already exists and is not an empty folder. Choose a new one.")


def _write(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
