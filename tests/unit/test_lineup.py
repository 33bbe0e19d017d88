"""Which models are compared, what Scores is told of them, and what a scene refuses."""

import json
import shutil
from dataclasses import asdict, replace

import pytest

from sat_model import ModelInfo, SatError
from sat_model.catalog import describe, find_checkpoints, locate, read_header
from sat_model.comparisons import line_up
from sat_model.storage.checkpoint import write_tensors
from tests.support.helpers import ROOT, hot_cell_trace
from viz_app.figures.files import compared
from viz_app.scenes import MAX_TRACES, Scene
from viz_app.scoreboard import added_scores


def model(name, lam=0.0, attention="soft", **variant):
    return ModelInfo(name, attention, lam, "dinov2-small", name, **{"family": "shipped", **variant})


SHIPPED = [model("one", 1.0), model("hard", attention="hard"), model("zero")]


@pytest.mark.parametrize(
    ("added", "lambdas"),
    [
        (model("mine", 0.5), ("zero", "mine", "one")),
        (model("mine", 1.0), ("zero", "one")),
        (model("mine", 0.5, family="other data"), ("zero", "one")),
        (model("mine", 0.5, score="dot"), ("zero", "one")),
        (model("mine", 0.5, edited=True), ("zero", "one")),
    ],
)
def test_only_a_model_that_differs_in_lambda_alone_joins_the_series(added, lambdas):
    lineup = line_up([*SHIPPED, added])
    assert (lineup.lambdas, lineup.hard, set(lineup.soft)) == (lambdas, ("hard",), {"zero", "one", "mine"})
    traces = [replace(hot_cell_trace(0, 0), model=info) for info in (*SHIPPED, added)]
    assert tuple(trace.model.name for trace in compared(Scene.of(traces), "lambda", "zero")) == lambdas
    assert Scene.of(traces).to_dict()["lineup"] == asdict(lineup)


def test_the_shipped_soft_models_are_one_series():
    lineup = line_up(map(describe, find_checkpoints().values()))
    assert lineup.lambdas == lineup.soft == ("soft-0", "soft-0.3", "soft-1", "soft-10")


def test_a_users_own_sweep_is_offered_after_the_shipped_one_and_says_what_was_done():
    own = [model(f"own-{lam}", lam, family="own", started_from="zero") for lam in (3, 0)]
    others = [model("blind", attention="none", edited=True), model("theirs", attention="external")]
    lineup = line_up([*others, *SHIPPED, *own])
    assert lineup.sweeps == (
        {"name": "zero to one", "models": ("zero", "one")},
        {"name": "own-0 to own-3", "models": ("own-0", "own-3")},
    )
    assert lineup.order == ("zero", "own-0", "one", "own-3", "hard", "blind", "theirs")
    labels = [lineup.labels[name] for name in ("own-0", "own-3", "blind", "one")]
    assert labels == ["zero fine-tuned", "zero fine-tuned with λ = 3", "no attention, edited", "λ = 1"]


def test_the_shipped_hard_model_is_no_fine_tune_of_a_users():
    assert line_up([describe(locate("hard"))]).labels == {"hard": "hard attention"}


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"lam": 3.0}, True),
        ({"penalty_from_epoch": 1, "weights": [1.0], "colour": False}, True),
        ({"lambda_e": 0.5, "coin": "auto", "clip": 20}, True),
        ({"seed": 1}, False),
        ({"colour": True}, False),
    ],
)
def test_a_family_goes_by_the_options_that_shape_a_model(tmp_path, change, same):
    released = ROOT / "tests" / "released" / "finished.safetensors"
    header = read_header(released)
    write_tensors(tmp_path / "mine.safetensors", {}, header | {"recipe": header["recipe"] | change})
    assert (describe(tmp_path / "mine.safetensors").family == describe(released).family) == same


def test_an_unreadable_added_checkpoint_is_left_out_with_a_message(tmp_path, capsys):
    shutil.copy(locate("soft-1"), tmp_path / "good.safetensors")
    (tmp_path / "half.safetensors").write_bytes(b"not a model")
    assert list(find_checkpoints([tmp_path])) == [*find_checkpoints(), "good"]
    assert "left out the model half" in capsys.readouterr().err


def test_scores_beside_added_checkpoints_are_matched_by_weights(tmp_path, capsys):
    for name, source in (("renamed", "soft-1"), ("retrained", "soft-10")):
        shutil.copy(locate(source), tmp_path / f"{name}.safetensors")
    scored = [
        {**asdict(describe(locate("soft-1"))), "captions": "kept"},
        {**asdict(describe(locate("soft-0"))), "name": "retrained", "captions": "stale"},
    ]
    (tmp_path / "scores.json").write_text(json.dumps({"format": "sat-scores", "version": 1, "models": scored}))
    (report,) = added_scores(find_checkpoints([tmp_path]).values())
    assert [(m["name"], m.get("captions")) for m in report["models"]] == [("renamed", "kept"), ("retrained", None)]
    assert report["models"][1]["training"]["curve"] == read_header(locate("soft-10"))["training"]["curve"]

    (tmp_path / "scores.json").write_text("{")
    assert len(added_scores(find_checkpoints([tmp_path]).values())[0]["models"]) == 2
    assert "scores.json is damaged" in capsys.readouterr().err


TRACE = hot_cell_trace(0, 0).to_dict()


@pytest.mark.parametrize(
    "document", [None, [], {"own": 3, "shared": []}, {"own": [TRACE]}, {"own": [TRACE], "shared": [], "photo": 7}]
)
def test_a_scene_of_the_wrong_types_is_a_damaged_trace(document):
    with pytest.raises(SatError, match="damaged trace"):
        Scene.from_dict(document)


def test_too_many_traces_are_refused():
    with pytest.raises(SatError, match=f"At most {MAX_TRACES}"):
        Scene.from_dict({"own": [TRACE], "shared": [TRACE] * (MAX_TRACES + 1)})
