"""Folders that can be published: a Gradio Space, and a static site with or without the models."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from tqdm import tqdm

import sat_model
from sat_model import SatError
from sat_model.catalog import ASSETS, describe
from sat_model.machine.terminal import to_stderr
from sat_model.storage.files import naming_errors

from ..course import Course
from ..examples import Example
from ..lessons import needs_a_model
from ..pages import TITLE, standalone_page
from .licences import licence_files, project_file
from .live import live_files, require_exporter
from .runtime import SCRIPT, runtime_files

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

The models are for non-commercial research and teaching only, and the code is under the MIT licence. [LICENSE](LICENSE)
has the terms of every part, and [CREDITS.md](CREDITS.md) credits the training data and the example photos.
"""
_ABOUT_LIVE = "\nThe models run in your browser, and no photo leaves your device.\n"
_PARTIAL = ".sat-export.partial"
_NOT_COPIED = {"__pycache__", "assets", "pictures", _PARTIAL}
# With these headers a browser lets WebAssembly use several threads. The site works without them.
_ISOLATION = """
  cross-origin-embedder-policy: require-corp
  cross-origin-opener-policy: same-origin
  cross-origin-resource-policy: cross-origin"""


def write_space(folder: Path, force: bool = False) -> None:
    from sat_model.encoders.networks import ENCODERS, WEIGHTS_FILE

    _require_empty(folder, force)
    encoders = {ENCODERS[describe(path).encoder] for path in sat_model.find_checkpoints().values()}
    settings = {
        "sdk": "gradio",
        "sdk_version": metadata.version("gradio"),
        "python_version": '"3.12"',
        "app_file": "app.py",
        "preload_from_hub": "".join(
            f"\n  - {spec.repository} {WEIGHTS_FILE} {spec.revision or ''}".rstrip() for spec in encoders
        ),
    }
    # A Space installs gradio itself, at sdk_version.
    requirements = [
        ZEROGPU_TORCH if line.startswith("torch>") else line
        for line in project_file("requirements.txt").splitlines()
        if not line.startswith("gradio")
    ]
    files = {
        "README.md": _readme(settings),
        "app.py": _SPACE_APP,
        "requirements.txt": "\n".join([*requirements, "spaces", ""]),
    }
    copies = {
        f"{source.name}/{file.relative_to(source)}": file.read_bytes()
        for source in (Path(sat_model.__file__).parent, Path(__file__).parents[1], ASSETS)
        for file in source.rglob("*")
        if file.is_file() and _NOT_COPIED.isdisjoint(file.relative_to(source).parts)
    }
    _write(folder, {**copies, **files, **licence_files()}, force)


def write_site(
    folder: Path,
    added: Sequence[Example],
    device: str | None,
    encoder_dir: Path | None,
    fast: bool = True,
    *,
    force: bool = False,
    checkpoints: Sequence[Path] = (),
    lesson: Path | None = None,
    live: bool = False,
    runtime_dir: Path | None = None,
) -> None:
    """The lesson needs the shipped examples, so `added` photos join them. `checkpoints` are folders of more models."""
    _require_empty(folder, force)
    paths = sat_model.find_checkpoints(checkpoints)
    if live:
        require_exporter()
    runtime = runtime_files(runtime_dir) if live else {}

    @cache
    def models() -> list["sat_model.Captioner"]:
        return [sat_model.load(path, device=device, encoder_dir=encoder_dir, fast=fast) for path in paths.values()]

    course = Course(added, paths, models)
    steps = course.lesson(lesson)
    if steps and not live:
        _report_steps_left_out(steps)
    scenes = {
        example.id: course.scene(example, every_model=True)
        for example in tqdm(course.examples, "Captioning", unit="photo", delay=2)
    }

    # All data goes inside the page, because a browser will not fetch from file:// addresses.
    data = course.page_data(scenes, steps)
    settings, about = {"sdk": "static", "app_file": "index.html"}, _ABOUT
    files: dict[str, bytes] = {}
    encoders = set()
    if live:
        to_stderr("Writing the models as ONNX, which takes about a minute.")
        data["live"], files = live_files(models(), course.examples, scenes, runtime, encoder_dir)
        data["scenes"] = {data["opening"]: scenes[data["opening"]]}
        settings["custom_headers"], about = _ISOLATION, about + _ABOUT_LIVE
        files[".nojekyll"] = b""
        encoders = {model.photos.encoder.spec.repository for model in models()}
    pages = {"index.html": standalone_page(data), "README.md": _readme(settings, about)}
    _write(folder, {**files, **pages, **licence_files(encoders, runtime.get(SCRIPT))}, force)


def _report_steps_left_out(steps: Sequence[dict[str, Any]]) -> None:
    if all(map(needs_a_model, steps)):
        raise SatError("Every step of the lesson needs a running model. Add --live.")
    for number, step in enumerate(steps, 1):
        if needs_a_model(step):
            to_stderr(f"sat: step {number} ({step['title']}) needs a running model, so it is left out. Add --live.")


def _readme(settings: dict[str, str], about: str = _ABOUT) -> str:
    front_matter = {
        "title": TITLE,
        "emoji": "🔦",
        "colorFrom": "indigo",
        "colorTo": "yellow",
        "short_description": "See where an image captioner looks for each word",
        "license": "other",
        **settings,
    }
    lines = "".join(f"{key}: {value}\n" for key, value in front_matter.items()).replace(": \n", ":\n")
    return f"---\n{lines}---\n\n{about}"


def _require_empty(folder: Path, force: bool) -> None:
    """Whatever else is in the folder would be published with it, so that is refused too."""
    if folder.exists() and not folder.is_dir():
        raise SatError(f"{folder} is a file. Name a new or empty folder.")
    if not force and any(path.name != _PARTIAL for path in folder.glob("*")):
        raise SatError(f"{folder} is not an empty folder. Choose a new one, or pass --force to replace files in it.")


def _write(folder: Path, files: Mapping[str, str | bytes], force: bool) -> None:
    """The files are moved into place only when all are written, so an interrupted export can be run again."""
    partial = folder / _PARTIAL
    try:
        with naming_errors(folder):
            for name, content in files.items():
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(content.encode() if isinstance(content, str) else content)
        _require_empty(folder, force)
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).replace(folder / name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
