"""The Python API, with the shipped models."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import sat_model
from sat_model import CaptionTrace, CheckpointError, SatError
from tests.support.helpers import CAT, DOG, MODELS

EVERYWHERE = np.ones((14, 14), dtype=bool)
CORNER = np.pad(np.ones((3, 4), dtype=bool), ((0, 11), (10, 0)))


def test_a_trace_has_one_of_everything_per_word_and_says_if_it_is_cut_short(captioner, trace):
    count = len(trace.words)
    assert trace.words[-1] == "<end>"
    assert not {"<start>", "<unk>"} & set(trace.words)
    assert (trace.alpha.shape, trace.beta.shape, trace.log_prob.shape) == ((count, 14, 14), (count,), (count,))
    np.testing.assert_allclose(trace.alpha.sum((1, 2)), 1, atol=1e-5)
    assert trace.location is None
    assert captioner.caption(DOG, max_words=2).truncated and not trace.truncated
    with pytest.raises(ValueError, match="read-only"):
        trace.alpha[0] = 0


def test_the_model_loads_once_and_an_unknown_name_lists_the_choices(captioner):
    assert sat_model.load("soft-0", device="cpu") is captioner
    with pytest.raises(CheckpointError, match=", ".join(MODELS)):
        sat_model.load("soft-2")


def test_the_stream_grows_into_the_greedy_caption(captioner):
    greedy = captioner.caption(DOG, beam=1).words
    assert [part.words for part in captioner.stream(DOG)] == [greedy[: n + 1] for n in range(len(greedy))]


def test_follow_keeps_and_marks_unknown_words(captioner):
    followed = captioner.follow(DOG, "A Xylophonist, dog!")
    assert followed.words == ("a", "xylophonist", "dog", "<end>")
    assert followed.unknown.tolist() == [False, True, False, False]
    assert not captioner.follow(DOG, "A dog's t shirt").unknown.any()
    assert len(captioner.follow(DOG, "dog " * 60).words) == 61


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        *(("caption", {"beam": beam}, "beam width") for beam in (0, 21, 2.5, "3", True)),
        *(("caption", {"sharpness": bad}, "a number from 0 to 10000") for bad in (-1, 10_001, np.nan, "2", True)),
        *(("follow", {"sentence": sentence}, "empty") for sentence in ("", " ?! ")),
        ("follow", {"sentence": "dog " * 61}, "61 words"),
        ("follow", {"sentence": 5}, "text or a list of words, not int"),
        ("hide", {"hidden": EVERYWHERE}, "whole photo is hidden"),
        ("hide", {"hidden": EVERYWHERE[:7]}, "14×14"),
        ("self_attention", {"cell": 196}, "The cell"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(captioner, method, arguments, message):
    with pytest.raises(SatError, match=message):
        getattr(captioner, method)(DOG, **arguments)


def test_steering_refuses_what_it_cannot_do(captioner, hard, trace):
    for before, step, allowed, message in [
        (trace, 0, ~EVERYWHERE, "at least one cell"),
        (trace, 0, np.ones((7, 7)), "14×14"),
        (trace, 99, EVERYWHERE, "The step"),
        (hard.caption(DOG), 0, EVERYWHERE, "made by hard"),
        (CaptionTrace.from_maps(DOG, trace.words, trace.alpha, model="mine"), 0, EVERYWHERE, "only the maps of mine"),
    ]:
        with pytest.raises(SatError, match=message):
            captioner.steer(DOG, before, step, allowed)


def test_hard_attention_reads_the_argmax_unless_a_seed_samples(hard):
    plain = hard.caption(DOG)
    assert plain.location.tolist() == plain.alpha.reshape(len(plain.words), -1).argmax(1).tolist()
    first, again, other = (hard.caption(DOG, seed=seed) for seed in (1, 1, 2))
    assert first.location.tolist() == again.location.tolist() != other.location.tolist()
    assert hard.follow(DOG, first.text, seed=1).location.tolist() == first.location.tolist()


def test_the_recorded_cell_is_the_one_the_decoder_read(hard):
    sampled = hard.caption(DOG, seed=5)
    cells = copy.deepcopy(hard).decoder.annotate(hard.encode(DOG).features).a[0]
    for step, cell in enumerate(sampled.location):
        np.testing.assert_allclose(
            hard.open_step(DOG, sampled, step).context, sampled.beta[step] * cells[cell], atol=1e-4
        )


def test_compare_runs_every_model_on_one_encoder_pass(hard, encoder_passes):
    own, following = (sat_model.compare(DOG, sentence, seed=2, device="cpu") for sentence in (None, "a dog"))
    assert own[4].to_dict() == hard.caption(DOG, seed=2).to_dict()
    assert following[4].to_dict() == hard.follow(DOG, "a dog", seed=2).to_dict()
    assert [trace.model.name for trace in own] == MODELS
    assert {trace.text for trace in following} == {"a dog"}
    assert len({trace.alpha.tobytes() for trace in following}) == len(MODELS)
    assert encoder_passes == [1]


@pytest.mark.parametrize("name", ["soft-0", "hard"])
def test_steering_keeps_the_words_before_and_blocks_the_cells_after(name, encoder_passes):
    model = sat_model.load(name, device="cpu")
    before = model.caption(DOG)
    after = model.steer(DOG, before, step=2, allowed=CORNER)
    assert after.words[:2] == before.words[:2]
    np.testing.assert_allclose(after.alpha[:2], before.alpha[:2], atol=1e-5)
    assert after.alpha[2:, ~CORNER].max() == 0
    assert after.location is None or CORNER.ravel()[after.location[2:]].all()
    assert model.steer(DOG, before, 0, EVERYWHERE).to_dict() == before.to_dict()
    assert encoder_passes == [1]


@pytest.mark.parametrize(("columns", "overlap"), [(2, 0), (7, 0), (9, 56), (14, 196)])
def test_the_control_region_is_as_large_varies_and_overlaps_only_as_far_as_it_must(columns, overlap):
    painted = np.tile(np.arange(14) < columns, (14, 1))
    regions = [sat_model.random_region(painted, seed) for seed in range(20)]
    assert {(region.sum(), (region & painted).sum()) for region in regions} == {(painted.sum(), overlap)}
    assert columns > 2 or len({region.tobytes() for region in regions[:8]}) == 8


def test_an_opened_step_agrees_with_its_trace_and_its_equations(captioner, trace):
    opened = captioner.open_step(DOG, trace, 2)
    np.testing.assert_allclose(opened.alpha, trace.alpha[2], atol=1e-5)
    np.testing.assert_allclose(np.exp(opened.scores) / np.exp(opened.scores).sum(), opened.alpha, atol=1e-5)
    v = copy.deepcopy(captioner).decoder.v.detach().numpy()
    np.testing.assert_allclose(np.tanh(opened.keys + opened.query) @ v, opened.scores, atol=1e-4)
    np.testing.assert_allclose(np.tensordot(opened.alpha, opened.values), opened.glimpse, atol=1e-4)
    np.testing.assert_allclose(opened.context, opened.beta * opened.glimpse, atol=1e-5)
    np.testing.assert_allclose(opened.hidden, opened.gates[2] * np.tanh(opened.memory), atol=1e-5)
    assert (opened.previous_word, opened.next_words[0][0]) == (trace.words[1], trace.alternatives[2][0][0])


def test_what_if_equals_steering_to_each_single_cell(captioner, trace):
    result = captioner.what_if(DOG, trace, 1)
    for cell in (3, 100):
        word, p = captioner.steer(DOG, trace, 1, (np.arange(196) == cell).reshape(14, 14)).alternatives[1][0]
        assert result.by_cell[cell][0] == (word, pytest.approx(p, abs=1e-4))
    word, p = trace.alternatives[1][0]
    number = result.vocabulary.index(word)
    assert result.soft[number] == pytest.approx(p, abs=1e-4)
    # Only each cell's top words are kept, so they give a lower bound on the mixture.
    known = sum(alpha * dict(top).get(word, 0) for alpha, top in zip(result.alpha.ravel(), result.by_cell, strict=True))
    assert known - 1e-4 <= result.mixture[number] < known + 0.1
    assert [result.mixture.sum(), result.nwgm.sum()] == pytest.approx([1, 1], abs=1e-4)
    assert 0 < result.distances["nwgm-soft"] < 0.5


def test_nwgm_is_the_normalised_weighted_geometric_mean_of_each_cells_prediction(captioner, trace):
    decoder = copy.deepcopy(captioner).decoder
    annotations = decoder.annotate(captioner.encode(DOG).features)
    start, state = torch.tensor([[0]]), decoder.initial_state(annotations.a)
    steps = (decoder.step(annotations, start, state, allowed=cell) for cell in torch.eye(196, dtype=torch.bool))
    p, alpha = np.array([step.logits.double().softmax(-1).flatten().numpy() for step in steps]), trace.alpha[0].ravel()
    result, geometric = captioner.what_if(DOG, trace, 0), np.prod(p ** alpha[:, None], 0)
    np.testing.assert_allclose(result.nwgm, geometric / geometric.sum(), rtol=1e-3)
    np.testing.assert_allclose(result.mixture, alpha @ p, rtol=1e-3)


def test_threads_that_share_a_model_each_get_their_own_result(hard):
    jobs = [(photo, seed) for photo in (DOG, CAT) for seed in range(4)]

    def run(job):
        return hard.caption(job[0], seed=job[1]).location.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, jobs)) == [run(job) for job in jobs]


def test_running_out_of_gpu_memory_gives_a_clear_message(captioner, encoder_passes, monkeypatch):
    def full(_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(captioner.photos.encoder, "network", full)
    with pytest.raises(SatError, match="GPU ran out of memory.*--device cpu"):
        captioner.caption(DOG)
