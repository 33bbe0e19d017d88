"""The product away from its checkout: a wheel, a git install, a Space, and a machine with no network."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from tests.support.client import Visitor
from tests.support.harness import running_app
from tests.support.helpers import CAT, MODELS, ROOT, run_python
from tests.support.serving import in_this_process
from viz_app.cli import main


def bare_environment(folder):
    """A new environment that borrows this one's libraries, but not this project, which a .pth file brings in."""
    venv.create(folder)
    libraries = sysconfig.get_path("purelib")
    (Path(sysconfig.get_path("purelib", vars={"base": folder})) / "borrowed.pth").write_text(libraries)
    python = folder / "bin" / "python"
    assert subprocess.run([python, "-c", "import sat_model"], cwd=folder, capture_output=True).returncode == 1
    return python


def pip(*arguments):
    result = run_python("-m", "pip", *arguments)
    assert result.returncode == 0, result.stderr


def assert_it_serves(server):
    visitor = Visitor(server.url)
    assert "mountSatViewer" in visitor.open("/").read().decode()
    assert [trace["model"]["name"] for trace in visitor.ask("stored", example="kitten")["own"]] == MODELS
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


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(repository, tmp_path, how):
    python, source = bare_environment(tmp_path / "env"), f"git+{repository.as_uri()}"
    if how == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    pip("--python", python, "install", "--no-deps", "--ignore-installed", source)
    sat = python.with_name("sat")
    result = subprocess.run([sat, "caption", CAT, "--figure", "x.html"], cwd=tmp_path, capture_output=True, text=True)
    assert "cat" in result.stdout, result.stderr
    subprocess.run([sat, "export", "space", "space"], cwd=tmp_path, check=True)
    assert (tmp_path / "space" / "assets" / "scores.json").is_file()
    with running_app(command=[sat, "serve"], cwd=tmp_path) as server:
        assert_it_serves(server)


def test_the_space_starts_from_its_own_root(tmp_path, capsys):
    space = tmp_path / "space"
    assert main(["export", "space", str(space)]) == 0
    front_matter = yaml.safe_load((space / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert (front_matter["sdk"], front_matter["python_version"]) == ("gradio", "3.12")
    assert front_matter["preload_from_hub"] == ["facebook/dinov2-small config.json,model.safetensors"]
    assert len(front_matter["short_description"]) <= 60
    assert {"spaces", "torch>=2.8,<2.12"} <= set((space / "requirements.txt").read_text().split())

    python = bare_environment(tmp_path / "env")
    subprocess.run([python, "-c", "import spaces"], check=True)
    with running_app(command=[python, front_matter["app_file"]], cwd=space, env={"CPU_CORES": "2"}) as server:
        assert_it_serves(server)

    assert main(["export", "space", str(space)]) == 1
    assert "not an empty folder" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "free"), [("site", "--space-sdk static"), ("space", "--space-sdk gradio --flavor zero-a10g")]
)
def test_the_printed_commands_create_a_free_space_before_uploading(tmp_path, capsys, kind, free):
    folder = tmp_path / "my folder"
    assert main(["export", kind, str(folder)]) == 0
    _, create, upload = capsys.readouterr().out.splitlines()[-3:]
    assert create.split()[:3] == ["hf", "repos", "create"]
    assert free in create
    assert shlex.split(upload)[:4] == ["hf", "upload", create.split()[3], str(folder)]


def test_on_zerogpu_the_app_declares_a_gpu_function_and_never_waits_for_one(captioner, monkeypatch):
    declared, network = [], captioner.photos.encoder.network
    monkeypatch.setattr("spaces.GPU", lambda duration: lambda function: declared.append(function) or pytest.fail)
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    with in_this_process(device="cuda") as (visitor, service):
        assert visitor.caption(CAT.read_bytes())["words"]
        assert service.models()["soft-0"].photos.encoder.network is network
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
