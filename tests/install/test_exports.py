"""What every export holds, and what an interrupted one leaves."""

import json
from pathlib import Path

from tests.support.static_host import RUNTIME
from viz_app.cli import main
from viz_app.examples import shipped_examples
from viz_app.export.licences import licence_files
from viz_app.export.runtime import SCRIPT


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


def test_a_lesson_is_checked_first_and_steps_that_need_a_model_are_named(tmp_path, capsys):
    def export(*views):
        lesson = tmp_path / "lesson.json"
        lesson.write_text(json.dumps([{"question": "Where?", "answer": "There.", "view": view} for view in views]))
        return main(["export", "site", str(tmp_path / "site"), "--lesson", str(lesson)]), capsys.readouterr().err

    for views, status, message in (
        (["explore", "nowhere"], 1, 'step 2, "view"'),
        (["steer"], 1, "Every step of the lesson needs a running model"),
        (["explore", "steer"], 0, "step 2 (Step 2) needs a running model"),
    ):
        outcome, console = export(*views)
        assert (outcome, message in console, (tmp_path / "site").exists()) == (status, True, not status)
