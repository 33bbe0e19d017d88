"""Getting the runtime, and what `sat export site` says when it cannot go on. tests/browser/live/ runs the result."""

import json
import os
import shutil
import sys
import tarfile

import pytest
from safetensors.numpy import load_file, save_file

from sat_model import SatError
from sat_model.catalog import locate, read_header
from sat_model.model import Decoder
from sat_model.portable import decoder_files
from tests.support.helpers import ROOT
from tests.support.static_host import RUNTIME
from viz_app.cli import main
from viz_app.export.runtime import PACKAGE, SCRIPT, WASM, runtime_files


@pytest.fixture
def npm(tmp_path, monkeypatch):
    """Puts a shell script in the place of npm."""
    program = tmp_path / "bin" / "npm"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")

    def write(script):
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    return write


@pytest.fixture
def refusal(tmp_path, capsys):
    def export(*options):
        assert main(["export", "site", str(tmp_path / "site"), *map(str, options)]) == 1
        assert not (tmp_path / "site").exists()
        return capsys.readouterr().err

    return export


def test_npm_is_asked_for_the_release_that_the_tests_run(tmp_path, npm):
    pinned = json.loads((ROOT / "package.json").read_bytes())["devDependencies"]["onnxruntime-web"]
    with tarfile.open(tmp_path / "package.tgz", "w") as archive:
        for name in (SCRIPT, WASM):
            archive.add(RUNTIME / "dist" / name, f"package/dist/{name}")
    npm(f'[ "$1 $2" = "pack onnxruntime-web@{pinned}" ] && cp "{tmp_path}/package.tgz" .')
    assert runtime_files(None) == runtime_files(RUNTIME) == runtime_files(RUNTIME / "dist")


def test_without_the_runtime_the_message_gives_both_ways_to_get_it(refusal, npm, monkeypatch, tmp_path):
    npm("echo 'npm error code ENOTFOUND' >&2; exit 1")
    assert all(part in refusal("--live") for part in ("ENOTFOUND", PACKAGE, "--runtime-dir"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert all(part in refusal("--live") for part in ("Node.js", PACKAGE, "--runtime-dir"))


def test_another_runtime_is_refused(refusal, tmp_path):
    assert "does not hold" in refusal("--live", "--runtime-dir", tmp_path)
    shutil.copy(RUNTIME / "dist" / SCRIPT, tmp_path)
    (tmp_path / WASM).write_bytes((RUNTIME / "dist" / WASM).read_bytes() + b"\0")
    assert f"is not that of {PACKAGE}" in refusal("--live", "--runtime-dir", tmp_path)
    assert "Add --live" in refusal("--runtime-dir", RUNTIME)


def test_without_the_exporter_the_message_names_the_extra(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    assert ".[live]" in refusal("--live")


def test_an_edit_that_cannot_be_traced_is_explained(captioner, monkeypatch):
    plain = Decoder.initial_state
    monkeypatch.setattr(Decoder, "initial_state", lambda self, a: plain(self, a if a.sum() >= 0 else -a))
    with pytest.raises(SatError, match="cannot be written as ONNX"):
        next(decoder_files([captioner]))


def test_the_plain_site_stays_one_page_and_takes_a_lecturers_models(tmp_path):
    (tmp_path / "own").mkdir()
    save_file(
        load_file(locate("soft-1")),
        tmp_path / "own/mine.safetensors",
        {"sat": json.dumps(read_header(locate("soft-1")))},
    )
    assert main(["export", "site", str(tmp_path / "site"), "--checkpoints", str(tmp_path / "own")]) == 0
    assert sorted(file.name for file in (tmp_path / "site").iterdir()) == [
        "CREDITS.md",
        "LICENSE",
        "README.md",
        "index.html",
        "licences",
    ]
    page = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert '"model":{"name":"mine"' in page
    assert "InferenceSession" not in page and "onnxruntime" not in page
