"""What every export holds, and what it says when it cannot go on. tests/browser/live/ runs the live site."""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from sat_model import SatError
from sat_model.catalog import locate
from sat_model.model import Decoder
from sat_model.portable import decoder_files
from tests.support.helpers import ROOT
from tests.support.static_host import RUNTIME
from viz_app.cli import main
from viz_app.examples import shipped_examples
from viz_app.export.licences import licence_files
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


def test_each_kind_carries_its_terms_has_a_space_of_its_own_and_replaces_only_by_force(tmp_path, capsys):
    spaces = set()
    for kind in ("site", "space"):
        folder = tmp_path / kind
        assert main(["export", kind, str(folder)]) == 0
        spaces.add(capsys.readouterr().out.splitlines()[-1].split()[2])

        terms, credit, apache = (
            (folder / name).read_text(encoding="utf-8") for name in ("LICENSE", "CREDITS.md", "licences/dinov2.txt")
        )
        assert terms.index("NON-COMMERCIAL") < terms.index("Permission is hereby granted")
        assert all(name in credit for name in ("Hodosh", "MS COCO", "FairFace", "`scenes`", "`pairs`"))
        assert all(example.title in credit for example in shipped_examples())
        assert "Version 2.0, January 2004" in apache and "END OF TERMS AND CONDITIONS" in apache

        for name in ("LICENSE", "notes.txt"):
            (folder / name).write_text("mine")
        assert main(["export", kind, str(folder)]) == 1
        assert "--force" in capsys.readouterr().err and (folder / "LICENSE").read_text() == "mine"
        assert main(["export", kind, str(folder), "--force"]) == 0
        assert [(folder / name).read_text("utf-8") for name in ("LICENSE", "notes.txt")] == [terms, "mine"]
    assert len(spaces) == 2


def test_a_live_site_carries_the_runtimes_licence_too():
    files = licence_files(["timm/resnet50.a1_in1k"], (RUNTIME / "dist" / SCRIPT).read_bytes())
    runtime = files["licences/onnxruntime.txt"]
    assert "Microsoft Corporation" in runtime and "Permission is hereby granted" in runtime
    assert "Show, Attend" not in runtime
    assert all(text in files["LICENSE"] for text in ("licences/onnxruntime.txt", "8 bits", "timm/resnet50"))


def test_an_interrupted_export_leaves_nothing_and_a_killed_one_does_not_block_the_next(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def write_until_interrupted(path, content):
        write_bytes(path.with_name("half"), content)
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_interrupted)
        assert (main(["export", "site", "."]), list(tmp_path.iterdir())) == (130, [])
        patch.setattr("shutil.rmtree", lambda *_, **__: None)  # A killed process tidies nothing.
        assert main(["export", "site", "."]) == 130 and list(tmp_path.rglob("half"))
    assert main(["export", "site", "."]) == 0
    assert Path("README.md").is_file()
    assert not [*tmp_path.rglob("half"), *tmp_path.rglob("*.partial")]


def test_a_lesson_is_checked_first_and_steps_that_need_a_model_are_named(refusal, tmp_path, capsys):
    def lesson(*views):
        steps = [{"question": "Where?", "answer": "There.", "view": view} for view in views]
        (tmp_path / "lesson.json").write_text(json.dumps(steps))
        return f"--lesson={tmp_path / 'lesson.json'}"

    assert 'step 2, "view"' in refusal(lesson("explore", "nowhere"))
    assert "Every step of the lesson needs a running model" in refusal(lesson("steer"))
    assert main(["export", "site", str(tmp_path / "site"), lesson("explore", "steer")]) == 0
    assert "step 2 (Step 2) needs a running model" in capsys.readouterr().err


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
    shutil.copy(locate("soft-1"), tmp_path / "own/mine.safetensors")
    assert main(["export", "site", str(tmp_path / "site"), "--checkpoints", str(tmp_path / "own")]) == 0
    written = {file.name for file in (tmp_path / "site").iterdir()}
    assert written == {"CREDITS.md", "LICENSE", "README.md", "index.html", "licences"}
    page = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert '"model":{"name":"mine"' in page
    assert "InferenceSession" not in page and "onnxruntime" not in page
