"""The API inside other people's programs: many photos, other processes, and arguments as they come to hand."""

import copy
import itertools
import multiprocessing
import pickle

import numpy as np
import pytest
import torch

import sat_model
from sat_model import PhotoError
from sat_model.encoders.networks import find_weights
from tests.support.helpers import CAT, DOG


@pytest.mark.parametrize("name", ["soft-0", "hard"])
def test_caption_all_gives_what_a_loop_gives_and_goes_past_bad_photos(name):
    model = sat_model.load(name, device="cpu")
    photos = [b"not a photo", DOG, "missing.jpg", CAT, "nul\0.jpg", 7]
    results = list(model.caption_all(photos, seed=1))
    assert [isinstance(result, PhotoError) for result in results] == [True, False, True, False, True, True]
    for found, photo in ((results[1], DOG), (results[3], CAT)):
        alone = model.caption(photo, seed=1)
        assert (found.words, found.image, found.decoding) == (alone.words, alone.image, alone.decoding)
        np.testing.assert_allclose(found.alpha, alone.alpha, atol=1e-4)


def test_caption_all_reads_a_batch_at_a_time_and_keeps_nothing(captioner, encoder_passes, monkeypatch):
    monkeypatch.setattr("sat_model.captioner.CPU_BATCH", 2)
    endless = (np.full((8, 8), shade % 256, np.uint8) for shade in itertools.count())
    assert len(list(itertools.islice(captioner.caption_all(endless), 3))) == 3
    assert (encoder_passes, len(captioner.photos.recent)) == ([2, 2], 0)


def test_caption_all_takes_a_folder(captioner, trace, tmp_path):
    (tmp_path / "a.jpg").write_bytes(DOG.read_bytes())
    assert [(found.image, found.words) for found in captioner.caption_all(tmp_path)] == [("a.jpg", trace.words)]


def test_a_copy_gives_the_same_caption_and_has_its_own_decoder(captioner, trace):
    for other in (copy.deepcopy(captioner), pickle.loads(pickle.dumps(captioner))):
        assert other.caption(DOG).to_dict() == trace.to_dict()
        other.decoder.v.neg_()
        assert copy.deepcopy(other).info.edited and not captioner.info.edited


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_pool_of_processes_can_caption(captioner, trace):
    with multiprocessing.Pool(1) as pool:
        assert pool.map_async(captioner.caption, [DOG]).get(120)[0].words == trace.words


def test_a_callers_autocast_changes_nothing(captioner, trace, encoder_passes):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert captioner.caption(DOG).to_dict() == trace.to_dict()
        assert sat_model.compare(DOG, models=captioner)[0].to_dict() == trace.to_dict()
        for _ in captioner.stream(DOG, max_words=2):
            assert torch.is_autocast_enabled("cpu") and not torch.is_inference_mode_enabled()


@pytest.mark.parametrize(
    ("setting", "unusual", "usual"),
    [
        (torch.set_default_dtype, torch.float64, torch.float32),
        (torch.set_default_dtype, torch.bfloat16, torch.float32),
        (torch.set_default_device, "meta", None),
        (torch.set_float32_matmul_precision, "medium", "highest"),
    ],
)
def test_a_callers_defaults_in_torch_change_nothing(captioner, trace, tmp_path, setting, unusual, usual):
    def ask(model):
        left = np.tile(np.arange(14) < 7, (14, 1))
        traces = [model.caption(DOG), model.follow(DOG, "a dog"), model.hide(DOG, left), *model.stream(DOG)]
        return [each.to_dict() for each in traces], model.what_if(DOG, trace, 1).said_soft

    (tmp_path / "dinov2-small").symlink_to(find_weights("dinov2-small"))  # so that the encoder is loaded afresh too
    setting(unusual)
    try:
        found = ask(sat_model.load(device="cpu", encoder_dir=tmp_path))
    finally:
        setting(usual)
    assert found == ask(captioner)


def test_one_name_and_a_list_of_words_are_understood(captioner, trace):
    assert [found.model.name for found in sat_model.compare(DOG, models="hard", device="cpu")] == ["hard"]
    assert captioner.follow(DOG, trace.words).words == trace.words
