"""The shapes, and the assignment's page followed line by line."""

import json
import os
import re
import shlex
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import sat_model
from sat_model.data.datasets import load_dataset
from sat_model.data.entities import read_sentences
from sat_model.data.shapes import COLOURS, write_shapes
from tests.support.harness import running_app
from tests.support.helpers import ROOT, run_python
from viz_app.cli import main

RUN_COMMANDS = "import json, sys; from viz_app.cli import main; sys.exit(any(map(main, json.loads(sys.argv[1]))))"


def test_captions_and_boxes_tell_the_truth_about_the_pictures(tmp_path):
    write_shapes(tmp_path, 20)
    splits = load_dataset(tmp_path).splits
    assert [len(examples) for examples in splits.values()] == [16, 2, 2]
    for example in splits["train"]:
        pixels, (sentence,) = np.asarray(Image.open(example.photo)), read_sentences(tmp_path, example.photo)
        assert (" ".join(sentence.words),) == example.captions
        assert len(sentence.phrases) == len(Image.open(example.photo).getcolors()) - 1 in (2, 3)
        centres = []
        for phrase in sentence.phrases:
            _, colour, kind = sentence.words[phrase.words]
            painted = (pixels == COLOURS[colour]).all(-1)
            cells = painted.reshape(14, 28, 14, 28).mean((1, 3)).ravel()
            assert (cells <= phrase.inside + 0.1).all()
            share_of_box = {"square": 1, "circle": np.pi / 4, "triangle": 0.5, "star": 0.38}[kind]
            assert cells.sum() / phrase.inside.sum() == pytest.approx(share_of_box, abs=0.05)
            centres.append(painted.nonzero()[1].mean())
        assert centres == sorted(centres)


def test_a_seed_repeats_the_shapes_and_a_used_folder_is_left_alone(tmp_path, capsys):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert main(["shapes", str(tmp_path / name), "--photos=10", f"--seed={seed}"]) == 0
    assert main(["shapes", str(tmp_path / "a"), "--seed=1"]) == 1
    assert "not an empty folder" in capsys.readouterr().err
    a, b, c = ((tmp_path / name / "images" / "0009.png").read_bytes() for name in "abc")
    assert a == b != c


def test_the_pages_commands_work_on_an_edited_model(tmp_path, feature_cache):
    page = (ROOT / "docs" / "assignment.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    baseline, edit, mine, proof, (serve,) = (text.splitlines() for text in blocks)
    for package in ("sat_model", "viz_app", "assets"):
        shutil.copytree(ROOT / package, tmp_path / package)
    machine = ["--device=cpu", f"--cache={feature_cache}"]
    smaller = {"shapes": ["--photos=10"], "train": ["--epochs=2", *machine], "evaluate": machine}

    def run(lines):
        commands = [words + smaller.get(words[0], []) for words in (shlex.split(line)[1:] for line in lines)]
        without_java = os.environ | {"PATH": ""}  # METEOR is slow to start.
        result = run_python("-c", RUN_COMMANDS, json.dumps(commands), cwd=tmp_path, env=without_java)
        assert result.returncode == 0, result.stderr
        return result

    def prove():
        return re.findall("True|False", run_python("-c", "\n".join(proof), cwd=tmp_path).stdout)

    run([*baseline, mine[0]])
    assert prove() == ["False", "True"]  # --score dot, with no edit
    model = tmp_path / "sat_model" / "model.py"
    source, (old, new) = model.read_text(encoding="utf-8"), (line[1:] for line in edit)
    assert source.count(old) == 1
    model.write_text(source.replace(old, new), encoding="utf-8")
    assert prove() == ["True", "False"]  # edited only after training
    shutil.rmtree(tmp_path / "runs" / "mine")
    checkpoints = [f"runs/{name}/{name}.safetensors" for name in ("baseline", "mine")]
    photo = "shapes/examples/0000.png"
    result = run(mine + [f"sat caption {photo} --json --follow a --device cpu --model {file}" for file in checkpoints])
    assert prove() == ["True", "True"]

    scores = json.loads((tmp_path / "runs" / "mine" / "scores.json").read_bytes())
    assert [(entry["name"], entry["boxes"]["photos"]) for entry in scores["models"]] == [("baseline", 1), ("mine", 1)]
    traces = [sat_model.CaptionTrace.from_json(line) for line in result.stdout.splitlines()[-2:]]
    restored = [sat_model.load(tmp_path / file, device="cpu").follow(tmp_path / photo, "a") for file in checkpoints]
    assert [np.allclose(a.alpha, b.alpha, atol=1e-4) for a, b in zip(traces, restored, strict=True)] == [True, False]
    assert [trace.model.edited for trace in (*traces, *restored)] == [False, False, False, True]

    with running_app(
        *shlex.split(serve)[1:], "--device=cpu", command=(sys.executable, "-m", "viz_app"), cwd=tmp_path
    ) as app:
        app.wait_for("The models are ready")
