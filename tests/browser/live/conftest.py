"""One live site for all of these tests, with two models of a lecturer's own beside the shipped ones."""

import json
import re
from dataclasses import asdict

import pytest
import torch
import yaml
from PIL import ExifTags, Image

from sat_model.model import Decoder, DecoderConfig
from sat_model.storage.checkpoint import save_checkpoint
from sat_model.training.recipe import Recipe
from sat_model.vocab import SPECIAL_WORDS, Vocabulary
from tests.support.helpers import file_bytes
from tests.support.static_host import RUNTIME, static_host
from viz_app.cli import main

# Both have one shape, which is not the shipped models', because each shape is traced for seconds.
OWN_MODELS = {"edited": "soft", "mean": "none"}
OWN_SIZES = {"feature_width": 384, "embedding_width": 16, "lstm_units": 24, "attention_width": 5, "score": "dot"}


def stored_sideways(image):
    """A JPEG as a phone writes it: turned, with a tag that says how to turn it back."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return file_bytes(image.transpose(Image.Transpose.ROTATE_90), exif=exif, quality=95)


@pytest.fixture(scope="package")
def own_checkpoints(tmp_path_factory, captioner):
    """As if a student had changed `f_att` after training them, though here for these models only."""
    folder = tmp_path_factory.mktemp("checkpoints")
    vocabulary = Vocabulary([*SPECIAL_WORDS, "a", "red", "dog", "on", "grass", "cat", "the", "runs"], ["red"])
    torch.manual_seed(0)
    for name, attention in OWN_MODELS.items():
        decoder = Decoder(DecoderConfig(len(vocabulary), **OWN_SIZES))
        recipe = asdict(Recipe(attention=attention, score="dot"))
        fingerprint = captioner.photos.encoder.fingerprint
        save_checkpoint(folder / f"{name}.safetensors", decoder, vocabulary, fingerprint, recipe, {})
    plain = Decoder.f_att

    def f_att(self, keys, h):
        e = plain(self, keys, h)
        return e - keys[:, None].square().sum(-1) if self.config == decoder.config else e

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Decoder, "f_att", f_att)
        yield folder


@pytest.fixture(scope="package")
def live_folder(tmp_path_factory, own_checkpoints):
    folder = tmp_path_factory.mktemp("live") / "site"
    options = ["--live", "--runtime-dir", RUNTIME, "--checkpoints", own_checkpoints, "--device", "cpu"]
    assert main(["export", "site", *map(str, [folder, *options])]) == 0
    return folder


@pytest.fixture(scope="package")
def site_description(live_folder):
    page = (live_folder / "index.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="sat-data" type="application/json">(.*?)</script>', page)[1])["live"]


@pytest.fixture
def isolation(live_folder):
    """The headers that the site asks a Space for."""
    return yaml.safe_load((live_folder / "README.md").read_text(encoding="utf-8").split("---")[1])["custom_headers"]


@pytest.fixture
def host(live_folder):
    with static_host(live_folder) as serving:
        yield serving
