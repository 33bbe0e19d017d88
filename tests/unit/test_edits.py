"""A checkpoint knows whether model.py still computes the step that it was trained with."""

from dataclasses import asdict

import pytest
import torch
from torch.nn import functional as F

from sat_model import CheckpointError, model
from sat_model.model import Annotations, Decoder, State
from sat_model.storage import edits, step_record
from sat_model.storage.checkpoint import load_checkpoint, save_checkpoint
from sat_model.training.trainer import Trainer, new_decoder
from sat_model.vocab import Vocabulary
from tests.support.helpers import small_recipe

CPU = torch.device("cpu")
VOCABULARY = Vocabulary.build([["a", "red", "square"]], 1)
RELU = (Decoder, "f_att", lambda self, keys, h: F.relu(keys[:, None] + self.W_h(h)[:, :, None]) @ self.v)
EDITS = {
    "relu in f_att": (RELU, {"soft", "hard"}),
    "no layer norm": ((Decoder, "annotate", lambda self, a: Annotations(a, self.W_a(a))), {"soft", "hard", "none"}),
    "no first state": (
        (Decoder, "initial_state", lambda self, a: State(*torch.zeros(2, 1, 1, self.config.lstm_units))),
        {"soft", "hard", "none"},
    ),
    "another gain": ((model, "EMBEDDING_GAIN", 4.2), {"soft", "hard", "none"}),
    "the least attended cell": ((model, "choose_cell", lambda alpha, noise: alpha.argmin(-1)), {"hard"}),
    "phi reads the mean": ((step_record, "phi_soft", lambda a, alpha: (a.mean(1, keepdim=True), None)), {"soft"}),
    "a step that fails": ((Decoder, "mix", None), {"soft", "hard", "none"}),
    "the same sum in another order": (
        (Decoder, "T", lambda self, Ey, h, z: self.T_z(z) + self.T_h(h) + self.T_y(Ey)),
        set(),
    ),
}


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    paths = {kind: tmp_path_factory.mktemp("models") / f"{kind}.safetensors" for kind in ("soft", "hard", "none")}
    for kind, path in paths.items():
        recipe = small_recipe(attention=kind)
        save_checkpoint(path, new_decoder(recipe, len(VOCABULARY), 12), VOCABULARY, "", asdict(recipe), {})
    return paths


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_marks_the_models_whose_step_it_changes(checkpoints, monkeypatch, name):
    edit, changed = EDITS[name]
    monkeypatch.setattr(*edit)
    assert {kind for kind, path in checkpoints.items() if load_checkpoint(path, CPU).info.edited} == changed


def test_the_check_ignores_the_callers_precision_and_leaves_its_random_numbers(checkpoints):
    before = torch.get_rng_state()
    with torch.autocast("cpu", torch.bfloat16):
        assert not load_checkpoint(checkpoints["hard"], CPU).info.edited
    assert torch.equal(torch.get_rng_state(), before)


def test_the_step_is_run_for_the_page_only_once_model_py_has_changed(checkpoints, monkeypatch):
    monkeypatch.setattr(*RELU)
    assert not edits.current_info(checkpoints["soft"]).edited
    monkeypatch.setattr(edits, "model_source", lambda: "another file")
    assert [edits.current_info(checkpoints[kind]).edited for kind in ("soft", "none")] == [True, False]


def test_a_run_resumes_only_under_the_equations_that_it_began_with(tmp_path, monkeypatch):
    def trainer():
        return Trainer(new_decoder(small_recipe(), 6, 12), small_recipe(), 10)

    trainer().save(tmp_path / "state", {})
    with monkeypatch.context() as patch, pytest.raises(CheckpointError, match="other equations"):
        patch.setattr(*RELU)
        trainer().restore(tmp_path / "state")
    with pytest.raises(CheckpointError, match="other equations"):
        wider = trainer()
        wider.decoder.added = torch.nn.Linear(1, 1)
        wider.restore(tmp_path / "state")
    trainer().restore(tmp_path / "state")
