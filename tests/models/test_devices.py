"""Choosing a device, and keeping every tensor on it, without a GPU."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch

import sat_model
from sat_model import SatError
from sat_model.catalog import locate, read_header
from sat_model.data.features import Features
from sat_model.encoders import Encoder
from sat_model.encoders.cache import CachingEncoder
from sat_model.evaluation.report import evaluate
from sat_model.machine import cores, device
from sat_model.storage.checkpoint import load_checkpoint
from sat_model.training import loop
from sat_model.training.loop import train
from tests.support.helpers import DOG, small_recipe, write_entities
from tests.support.pretend_gpu import GPU, PretendGpu, on_gpu


@pytest.fixture
def card(monkeypatch):
    """An NVIDIA card, on a machine that also has MPS."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    device._cuda_works.cache_clear()
    yield
    device._cuda_works.cache_clear()


def test_auto_is_cuda_and_then_the_cpu_but_never_mps(card, monkeypatch):
    with PretendGpu():
        assert device.choose_device().type == "cuda"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert [device.choose_device(name).type for name in (None, "auto", "mps")] == ["cpu", "cpu", "mps"]
    with pytest.raises(SatError, match="no usable cuda"):
        device.choose_device("cuda")


@pytest.mark.parametrize("name", [None, "cuda"])
def test_under_torchrun_a_process_tries_only_its_own_card(card, monkeypatch, name):
    tried = []
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(device, "_problem_with", tried.append)
    assert (str(device.choose_device(name)), tried) == ("cuda:1", ["cuda:1"])


def test_under_torchrun_no_process_falls_back_to_the_cpu_by_itself(card, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    with pytest.raises(SatError, match=r"more processes than this machine has cards \(1\)"):
        device.choose_device()
    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setattr(device, "_problem_with", lambda _: "no kernel image")
    with pytest.raises(SatError, match="cannot use cuda:0"):
        device.choose_device()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert device.choose_device().type == "cpu"


def test_a_card_too_old_for_torch_is_passed_over_with_one_message(card, monkeypatch, capsys):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nSearch for...")

    monkeypatch.setattr(torch, "ones", too_old)
    assert [device.choose_device().type for _ in range(2)] == ["cpu", "cpu"]
    assert capsys.readouterr().err.count("no kernel image") == 1
    with pytest.raises(SatError, match="no kernel image.*--device cpu"):
        device.choose_device("cuda")


@pytest.mark.parametrize(
    ("text", "kind"), [("MPS backend out of memory (MPS allocated", SatError), ("x", RuntimeError)]
)
def test_mps_running_out_of_memory_is_explained(text, kind):
    with pytest.raises(kind), device.explain_out_of_memory():
        raise RuntimeError(text)


def test_under_torchrun_mps_gives_way_to_the_cpu(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for name in ("init_process_group", "destroy_process_group", "get_rank", "get_world_size"):
        monkeypatch.setattr(torch.distributed, name, lambda *_: 1)
    with loop._process_group(torch.device("mps")) as joined:
        assert joined.type == "cpu"


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
    ],
)
def test_threads_keep_to_a_containers_quota(tmp_path, monkeypatch, files, wanted):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    threads = [64]
    monkeypatch.setattr(cores, "CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("CPU_CORES", raising=False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads[-1])
    monkeypatch.setattr(torch, "set_num_threads", threads.append)
    device.choose_device("cpu")
    assert threads[-1] == wanted


def test_the_pretend_gpu_refuses_what_a_real_one_would():
    with PretendGpu():
        there = torch.ones(2).to(GPU) + torch.zeros(2, device="cuda") + torch.tensor(1)
        assert (there.device, there.cpu().numpy().tolist()) == (GPU, [2, 2])
        with pytest.raises(RuntimeError, match="same device"):
            there + torch.ones(2)
        with pytest.raises(TypeError, match="numpy"):
            there[0].numpy()


@pytest.mark.parametrize("name", ["soft-0", "hard"])
def test_every_question_keeps_its_tensors_on_the_gpu(name):
    def ask(model):
        photo, left = model.encode(DOG), np.tile(np.arange(14) < 7, (14, 1))
        trace = model.caption(photo, seed=1)
        traces = [trace, *model.captions(photo), *model.stream(photo, max_words=2), model.follow(photo, "a dog")]
        traces += [model.steer(photo, trace, 1, left), model.hide(photo, left), *model.caption_all([photo] * 2)]
        inside = model.open_step(photo, trace, 1).context, model.what_if(photo, trace, 1).nwgm
        return [trace.alpha[0] for trace in traces] + [*inside, model.self_attention(photo, 3).weights]

    with PretendGpu():
        model = sat_model.Captioner(load_checkpoint(locate(name), GPU), CachingEncoder(Encoder("dinov2-small", GPU)))
        found = ask(model)
    assert on_gpu(model.decoder.E)
    for there, here in zip(found, ask(sat_model.load(name, device="cpu")), strict=True):
        np.testing.assert_allclose(there, here, atol=2e-2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{"lam": 1.0}, {"attention": "hard"}, {"attention": "hard", "score": "dot"}])
def test_training_and_scoring_keep_their_tensors_on_the_gpu(squares, feature_cache, tmp_path, monkeypatch, options):
    for module in ("training.loop", "evaluation.report"):
        monkeypatch.setattr(f"sat_model.{module}.choose_device", lambda _: GPU)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    monkeypatch.setattr(torch.random, "fork_rng", lambda *_, **__: nullcontext())
    monkeypatch.setenv("PATH", "")  # no METEOR
    loaded, load = [], Features.load
    monkeypatch.setattr(Features, "load", lambda *inputs: loaded.append(load(*inputs)) or loaded[-1])
    for number in range(15):
        write_entities(tmp_path, str(number), "[/EN#1/other A] square")
    with PretendGpu():
        path = train([squares], tmp_path / "run", small_recipe(epochs=1, **options), cache=feature_cache, snapshots=1)
        scores = evaluate([squares], [path], entities=tmp_path, cache=feature_cache)
    assert loaded and all(map(on_gpu, loaded))
    assert read_header(path)["training"]["curve"][0]["train_loss"] > 0
    assert 0 < scores["models"][0]["boxes"]["correctness"]["value"] < 1
