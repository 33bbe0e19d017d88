"""The running app, as a program that calls it sees it."""

import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from sat_model import CaptionTrace, EncoderError, find_checkpoints
from sat_model.catalog import locate, read_header
from sat_model.storage.checkpoint import read_tensors, write_tensors
from tests.support.client import Visitor
from tests.support.harness import PATIENCE_SECONDS, running_app
from tests.support.helpers import DOG, DOG_WORDS
from tests.support.photos import different_photos
from tests.support.serving import in_this_process, wait_until
from viz_app.cli import main
from viz_app.examples import Example
from viz_app.server import launch, network
from viz_app.server.models import Models


def test_caption_through_gradio_client(app, trace, tmp_path):
    client = Client(app.url, verbose=False)
    plain = client.predict(handle_file(DOG), api_name="/caption")
    assert DOG_WORDS & set(plain["words"])
    assert plain["image"] == "dog.jpg"
    chosen = CaptionTrace.from_dict(client.predict(handle_file(DOG), model="soft-0", api_name="/caption"))
    np.testing.assert_allclose(chosen.alpha, trace.alpha, atol=1e-3)
    sampled = client.predict(handle_file(DOG), model="hard", sentence="a cat", seed=4, api_name="/caption")
    assert (sampled["text"], sampled["decoding"]["seed"], len(sampled["location"])) == ("a cat", 4, 3)
    (tmp_path / "notes.jpg").write_text("oops")
    with pytest.raises(AppError, match="notes.jpg is not a photo"):
        client.predict(handle_file(tmp_path / "notes.jpg"), api_name="/caption")


def test_a_burst_is_answered_each_with_its_own_result_despite_a_bad_file_and_a_closed_tab(app, captioner):
    visitor, photos = Visitor(app.url), different_photos(10)
    abandoned = visitor.events(visitor.join("scene", json.dumps({"source": {"example": "kitten"}, "beam": 9})))
    with ThreadPoolExecutor(11) as pool:
        bad = pool.submit(visitor.scene, b"not a photo")
        answers = pool.map(visitor.scene, photos)
        next(abandoned)
        abandoned.close()
        for photo, answer in zip(photos, answers, strict=True):
            np.testing.assert_allclose(answer["own"][0]["alpha"][0], captioner.caption(photo).alpha[0], atol=1e-3)
    assert "is not a photo" in str(bad.exception())


def test_the_model_on_screen_can_answer_alone(visitor):
    alone, every = (visitor.ask("scene", source={"example": "dog"}, model=name)["own"] for name in ("soft-1", None))
    assert [trace["model"]["name"] for trace in every] == list(find_checkpoints())
    assert alone == [trace for trace in every if trace["model"]["name"] == "soft-1"]


def test_by_default_it_listens_on_loopback_only_and_names_its_device(app):
    app.wait_for("The models are ready. They run on the CPU.")
    listening = [c.laddr.ip for c in psutil.Process(app.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_busy_port_gives_a_clear_message(capsys, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "already in use" in capsys.readouterr().err


def test_auth_and_share_are_passed_to_gradio(monkeypatch, tmp_path):
    passed = {}

    def launch(_, **options):
        passed.update(options)
        raise KeyboardInterrupt

    monkeypatch.setattr("gradio.Blocks.launch", launch)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    main(["serve", "--auth", "class:pass:word", "--share"])
    assert (passed["auth"], passed["share"]) == (("class", "pass:word"), True)


@pytest.mark.parametrize(
    ("real", "others"),
    [
        ("wlan0", {"docker0": "172.17.0.1", "tailscale0": "100.101.1.2"}),
        ("en0", {"utun4": "100.101.1.2", "en5": "169.254.3.4"}),
        ("Wi-Fi", {"VMware Network Adapter VMnet8": "192.168.10.2"}),
        ("Ethernet", {"Ethernet 2": "192.168.56.1", "vEthernet (WSL)": "172.20.0.2"}),
        ("wlp2s0", {"enp3s0": "10.0.0.5"}),
        ("enp3s0", {"tailscale0": "100.101.1.2"}),
    ],
)
def test_the_qr_code_is_for_the_real_network_and_the_others_are_named(monkeypatch, capsys, real, others):
    found = {"lo": "127.0.0.1", "unplugged": "10.0.0.9", **others, real: "192.168.77.20"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in found.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {n: SimpleNamespace(isup=n != "unplugged") for n in found})
    encoded, make_qr = [], network.segno.make_qr
    monkeypatch.setattr("segno.make_qr", lambda text: encoded.append(text) or make_qr(text))
    network.announce_to_class(7860)
    first, *rest = capsys.readouterr().out.splitlines()
    assert first == f"On this network, open http://192.168.77.20:7860 ({real})"
    assert encoded == ["http://192.168.77.20:7860"]
    assert len(rest) >= 12 + len(others)
    assert set(rest[-len(others) :]) == {f"Also at http://{ip}:7860 ({name})" for name, ip in others.items()}


def test_threads_follow_the_cores_that_a_container_allows(monkeypatch, captioner):
    counts = []
    monkeypatch.setattr("viz_app.server.launch.usable_cores", lambda: 6)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("sat_model.load", lambda *_, **__: captioner)
    monkeypatch.setattr("sat_model.machine.device.use_cpu_threads", counts.append)
    with in_this_process() as (_, service):
        service.models()
    assert set(counts) == {3}


def test_one_bad_model_fails_alone(tmp_path, capsys):
    header = read_header(locate("soft-0"))
    weights = read_tensors(locate("soft-0"), header)
    write_tensors(tmp_path / "diverged.safetensors", {name: value * np.nan for name, value in weights.items()}, header)
    header["recipe"]["encoder"] = "no-such-encoder"
    write_tensors(tmp_path / "stranger.safetensors", weights, header)
    (tmp_path / "unreadable.safetensors").write_text("oops")
    with in_this_process(checkpoints=[tmp_path]) as (visitor, _):
        assert [trace["model"]["name"] for trace in visitor.scene(DOG.read_bytes())["own"]] == list(find_checkpoints())
        for name, message in (("diverged", "not be loaded"), ("stranger", "encoder"), ("unreadable", "no model named")):
            with pytest.raises(RuntimeError, match=message) as failure:
                visitor.ask("follow", source={"example": "dog"}, sentence="a dog", model=name)
            assert "/" not in str(failure.value)
    console = capsys.readouterr().err
    assert all(text in console for text in ("model diverged", "no-such-encoder", "model unreadable"))


def test_a_missing_encoder_is_waited_for_once_told_at_once_and_found_when_the_network_returns(monkeypatch, capsys):
    attempts, online = [], threading.Event()

    def load(path):
        attempts.append(path)
        if len(attempts) == 1 or not online.wait(PATIENCE_SECONDS):
            raise EncoderError("/srv/cache lacks the encoder.")
        return SimpleNamespace(device=SimpleNamespace(type="cpu"))

    monkeypatch.setattr(launch, "WARM_UP_DELAY_SECONDS", 0)
    monkeypatch.setattr(launch, "RETRY_SECONDS", 0)
    models = Models(find_checkpoints(), load)
    with ThreadPoolExecutor(1) as pool:
        warming = pool.submit(launch._warm_up, models)
        wait_until(lambda: len(attempts) == 2)  # The second attempt hangs, as behind a firewall.
        assert attempts[0] == attempts[1]
        for ask in (models.working, lambda: models.named("hard")):
            with pytest.raises(EncoderError, match="^[^/]*try again[^/]*$"):
                ask()
        online.set()
        warming.result()
    assert list(models.working()) == list(find_checkpoints())
    console = capsys.readouterr()
    assert (console.err.count("/srv/cache"), console.out.count("The models are ready")) == (1, 1)


def test_an_example_that_has_gone_or_is_damaged_is_explained_without_its_path(visitor, service, tmp_path, monkeypatch):
    monkeypatch.setitem(service.examples, "mine.jpg", Example("mine.jpg", "mine", tmp_path / "mine.jpg"))
    for _ in ("gone", "damaged"):
        with pytest.raises(RuntimeError, match="^[^/]*mine[^/]*$"):
            visitor.ask("scene", source={"example": "mine.jpg"})
        (tmp_path / "mine.jpg").write_text("oops")


@pytest.fixture
def not_under_nohup():
    """A server would inherit the ignored signal, and rightly go on ignoring it."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


def test_it_starts_behind_a_proxy_and_closing_the_terminal_deletes_the_uploads(not_under_nohup):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        with running_app(env={"http_proxy": proxy, "no_proxy": "", "NO_PROXY": ""}) as server:
            server.wait_for("To create a public link")  # Gradio has by then asked itself twice.
            visitor = Visitor(server.url)
            visitor.upload(DOG.read_bytes())
            assert visitor.ask("stored", example="dog")["own"] and len(server.uploads()) == 1
            server.process.send_signal(signal.SIGHUP)
            assert server.process.wait(PATIENCE_SECONDS) == 0
            assert list(server.folder.glob("sat-uploads-*")) == []
