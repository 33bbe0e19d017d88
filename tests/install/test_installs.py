"""The product away from its checkout: a wheel, a git install, a Space, and a machine with no network."""

import email
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from sat_model import find_checkpoints
from sat_model.encoders.networks import ENCODERS
from tests.support.client import Visitor
from tests.support.harness import running_app
from tests.support.helpers import CAT, ROOT, run_python
from tests.support.serving import in_this_process
from viz_app.cli import main

# One process, so that torch is imported once.
USE = """
import sys, viz_app
from viz_app.cli import main

commands = ["caption", sys.argv[1], "--figure", "x.html"], ["export", "space", "space"]
commands += (["export", "site", "site", "--lesson", "lesson.json"],)
print(list(map(main, commands)), "mountSatViewer" in viz_app.AttentionViewer().head)
"""


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def bare_environment(folder):
    """A new environment that borrows this one's libraries, but not this project, which a .pth file brings in."""
    venv.create(folder)
    libraries = sysconfig.get_path("purelib")
    (Path(sysconfig.get_path("purelib", vars={"base": folder})) / "borrowed.pth").write_text(libraries)
    python = folder / "bin" / "python"
    assert subprocess.run([python, "-c", "import sat_model"], cwd=folder, capture_output=True).returncode == 1
    return python


def assert_it_serves(server):
    visitor = Visitor(server.url)
    assert "mountSatViewer" in visitor.open("/").read().decode()
    assert [trace["model"]["name"] for trace in visitor.ask("stored", example="kitten")["own"]] == list(
        find_checkpoints()
    )
    assert "cat" in visitor.caption(CAT.read_bytes())["words"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("source") / "repository"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "runs", "node_modules"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def test_an_install_from_git_works_outside_the_checkout(repository, tmp_path):
    """pip builds a wheel on the way."""
    python = bare_environment(tmp_path / "env")
    options = ["--no-deps", "--no-compile", "--ignore-installed"]
    result = run_python("-m", "pip", "--python", python, "install", *options, f"git+{repository.as_uri()}")
    assert result.returncode == 0, result.stderr

    (metadata,) = tmp_path.glob("env/lib/*/site-packages/show_attend_tell-*/METADATA")
    terms = email.message_from_bytes(metadata.read_bytes())["License-Expression"].split(" AND ")
    photos = {photo["licence"] for photo in json.loads((ROOT / "assets/examples/credits.json").read_bytes())}
    assert {"MIT", "LicenseRef-Non-Commercial-Weights"} <= set(terms)
    assert all(licence.lower().replace(" ", "-") in " ".join(terms).lower() for licence in photos)

    (tmp_path / "lesson.json").write_text('[{"question": "Our own question?", "answer": "Yes.", "word": 2}]')
    result = subprocess.run([python, "-c", USE, CAT], cwd=tmp_path, capture_output=True, text=True)
    assert "cat" in result.stdout, result.stderr
    assert result.stdout.splitlines()[-1] == "[0, 0, 0] True", result.stderr
    assert (tmp_path / "space" / "assets" / "scores.json").is_file()
    assert "Our own question?" in (tmp_path / "site" / "index.html").read_text(encoding="utf-8")
    with running_app("--lesson", "lesson.json", command=[python.with_name("sat"), "serve"], cwd=tmp_path) as server:
        assert_it_serves(server)
        assert "Our own question?" in Visitor(server.url).open("/config").read().decode()


def test_the_space_starts_from_its_own_root(tmp_path):
    space = tmp_path / "space"
    assert main(["export", "space", str(space)]) == 0
    front_matter = yaml.safe_load((space / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert (front_matter["sdk"], front_matter["python_version"]) == ("gradio", "3.12")
    revision = ENCODERS["dinov2-small"].revision
    assert front_matter["preload_from_hub"] == [f"facebook/dinov2-small model.safetensors {revision}"]
    assert len(front_matter["short_description"]) <= 60
    assert {"spaces", "torch>=2.8,<2.12"} <= set((space / "requirements.txt").read_text().split())

    assert find_spec("spaces")  # Gradio acts differently where it is installed, as on a Space.
    python = bare_environment(tmp_path / "env")
    with running_app(command=[python, front_matter["app_file"]], cwd=space, env={"CPU_CORES": "2"}) as server:
        assert_it_serves(server)


def test_on_zerogpu_the_app_declares_a_gpu_function_and_never_waits_for_one(monkeypatch):
    declared = []
    monkeypatch.setattr("spaces.GPU", lambda duration: lambda function: declared.append(function) or pytest.fail)
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    with in_this_process(device="cuda") as (visitor, service):
        assert visitor.caption(CAT.read_bytes())["words"]
        assert service.models()["soft-0"].device.type == "cpu"
    assert len(declared) == 1


def test_after_preparing_it_runs_with_the_network_off(tmp_path):
    isolate = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if not (shutil.which("unshare") and shutil.which("ip")) or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("needs `ip` and a network namespace")
    assert main(["prepare", "--device", "cpu"]) == 0
    script = ["sh", "-c", 'ip link set lo up && exec "$0" -m tests.install.offline_class', sys.executable]
    result = subprocess.run([*isolate, *script], cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    outcome = json.loads(result.stdout)
    assert "cat" in outcome["caption"]
    assert outcome["outside"] == []
