"""Stored traces and scores are shown only while they are what the code would give."""

import json

import pytest
import torch

import sat_model
from sat_model.model import Decoder
from tests.support.serving import in_this_process
from viz_app import course, examples
from viz_app.cli import main
from viz_app.course import Course


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """One example, with traces that the present code has just stored."""
    dog = next(example for example in examples.shipped_examples() if example.id == "dog")
    only = [examples.Example(dog.id, dog.title, dog.path, traces=tmp_path_factory.mktemp("traces") / "dog.json")]
    with pytest.MonkeyPatch.context() as patch:
        for module in (examples, course):
            patch.setattr(module, "shipped_examples", lambda: only)
        examples.store_traces()
        yield only[0].stored_scene()


@pytest.fixture
def source_changed(monkeypatch):
    monkeypatch.setattr(course, "code_digest", lambda: "another")


@pytest.fixture
def edited(source_changed, monkeypatch):
    f_att = Decoder.f_att
    monkeypatch.setattr(Decoder, "f_att", lambda *given: torch.flip(f_att(*given), [-1]))


def test_the_same_code_needs_no_model(stored):
    unchanged = Course([], sat_model.find_checkpoints(), pytest.fail)
    assert unchanged.page_data({"dog": unchanged.scene(unchanged.opening)}, None)["scenes"]["dog"] == stored


def test_the_digest_follows_the_source_and_not_its_line_endings(tmp_path, monkeypatch):
    monkeypatch.setattr(sat_model, "__file__", str(tmp_path / "__init__.py"))
    digests = []
    for source in (b"tanh\n", b"tanh\r\n", b"relu\n"):
        (tmp_path / "model.py").write_bytes(source)
        digests.append(examples.code_digest())
    assert digests[0] == digests[1] != digests[2]


def test_an_edit_that_changes_no_result_keeps_them(stored, source_changed, service):
    commented = Course([], service.checkpoints, lambda: service.models().values())
    assert commented.scene(commented.opening) == stored
    assert commented.page_data({"dog": stored}, None)["scores"]["models"]


def test_other_weights_under_a_shipped_name_are_noticed(stored):
    paths = sat_model.find_checkpoints()
    assert Course([], paths | {"soft-0": paths["soft-1"]}, pytest.fail).stale


def assert_afresh(data, stored, served):
    assert (data["scores"], data["lab"], "left out" in data["withheld"]) == (None, {}, True)
    assert data["scenes"]["dog"]["own"][0]["alpha"] == served["own"][0]["alpha"] != stored["own"][0]["alpha"]


def test_after_an_edit_the_server_and_an_export_show_what_the_code_gives(stored, edited, tmp_path):
    with in_this_process() as (visitor, _):
        (viewer,) = [part for part in json.load(visitor.open("/config"))["components"] if part["type"] == "html"]
        served = visitor.ask("scene", source={"example": "dog"})
        assert visitor.ask("stored", example="dog") is None
        assert_afresh(json.loads(viewer["props"]["value"]), stored, served)
        assert main(["export", "site", str(tmp_path), "--device", "cpu"]) == 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert_afresh(json.loads(page.split('type="application/json">')[1].split("</script>")[0]), stored, served)
