import json
from dataclasses import asdict, replace

import pytest

from sat_model import ModelInfo
from sat_model.storage.files import model_source
from viz_app import scoreboard

SOFT, NONE = ModelInfo("mine", "soft", 0, "e", "1"), ModelInfo("blind", "none", 0, "e", "2")


@pytest.mark.parametrize(
    ("when_scored", "now", "shown"),
    [
        ({}, {}, True),
        ({}, {"weights": "retrained"}, False),
        ({}, {"edited": True}, False),
        ({"edited": True, "model_source": model_source()}, {"edited": True}, True),
        ({"edited": True, "model_source": "another edit"}, {"edited": True}, False),
        ({"edited": True, "model_source": "since undone"}, {}, False),
    ],
)
def test_stored_scores_are_shown_only_while_the_code_would_give_them(tmp_path, monkeypatch, when_scored, now, shown):
    entries = [asdict(SOFT) | when_scored | {"captions": "kept"}, asdict(NONE) | {"captions": "kept"}]
    stored = {
        "format": "sat-scores",
        "version": 1,
        "models": entries,
        "attention_gain": {"soft": "mine", "none": "blind"},
    }
    (tmp_path / "scores.json").write_text(json.dumps(stored))
    monkeypatch.setattr(scoreboard, "current_info", lambda _: replace(SOFT, **now))
    monkeypatch.setattr(scoreboard, "read_header", lambda _: {"training": {}})
    (report,) = scoreboard.added_scores([tmp_path / "mine.safetensors"])
    assert ["captions" in model for model in report["models"]] == [shown, True]
    assert bool(report["attention_gain"]) == shown
    assert ("edited" in report["lineup"]["labels"]["mine"]) == ("edited" in now)
