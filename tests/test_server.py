"""The running app, as a program that calls it sees it."""

import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from benchmarks.client import Visitor
from benchmarks.photos import different_photos
from sat_model import CaptionTrace, SatError
from viz_app.cli import main
from viz_app.server import network, uploads

from .helpers import DOG


def test_caption_through_gradio_client(app, trace, tmp_path):
    client = Client(app.url, verbose=False)
    plain = client.predict(handle_file(DOG), api_name="/caption")
    assert "dog" in plain["words"]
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


def test_an_expired_photo_asks_to_be_uploaded_again(app):
    visitor = Visitor(app.url)
    path = visitor.upload(DOG.read_bytes() + b"expires")
    Path(path).unlink()
    with pytest.raises(RuntimeError, match="expired.*upload it again"):
        visitor.ask("follow", source={"upload": path}, sentence="a dog")


def test_the_default_binds_to_loopback_only(app):
    listening = [c.laddr.ip for c in psutil.Process(app.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_busy_port_gives_a_clear_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "already in use" in capsys.readouterr().err


def test_auth_and_share_are_passed_to_gradio(monkeypatch):
    passed = {}

    def launch(_, **options):
        passed.update(options)
        raise KeyboardInterrupt

    monkeypatch.setattr("gradio.Blocks.launch", launch)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    main(["serve", "--auth", "class:pass:word", "--share"])
    assert (passed["auth"], passed["share"]) == (("class", "pass:word"), True)


def test_the_class_is_given_the_lan_address_and_a_qr_code(monkeypatch, capsys):
    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "unplugged": "10.0.0.9"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in found.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {n: SimpleNamespace(isup=n != "unplugged") for n in found})
    network.announce_to_class(7860)
    first, *code = capsys.readouterr().out.splitlines()
    assert first == "On this network, open http://192.168.1.20:7860 or http://172.17.0.1:7860"
    assert len(code) >= 12


def test_uploads_go_when_old_or_too_many_but_not_while_in_use(tmp_path, monkeypatch):
    folder = uploads.Uploads(tmp_path)
    for name, minutes in {"old": 61, "in-use": 61, "a": 3, "b": 2, "c": 1}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "photo").write_text(name)
        os.utime(tmp_path / name / "photo", (time.time() - 60 * minutes,) * 2)
    folder.find(str(tmp_path / "in-use" / "photo"))
    folder.sweep()
    assert {path.name for path in tmp_path.iterdir()} == {"in-use", "a", "b", "c"}
    monkeypatch.setattr(uploads, "MAX_FILES", 2)
    folder.sweep()
    assert {path.name for path in tmp_path.iterdir()} == {"in-use", "c"}
    with pytest.raises(SatError, match="expired"):
        folder.find(str(tmp_path / "a" / "photo"))
