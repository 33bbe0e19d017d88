"""One live site for all of these tests, with two models of a lecturer's own beside the shipped ones."""

import json
import re

import pytest
import torch
import yaml
from PIL import ExifTags, Image

import sat_model
from sat_model.model import Decoder, DecoderConfig
from sat_model.storage.checkpoint import save_checkpoint
from sat_model.vocab import SPECIAL_WORDS, Vocabulary
from tests.support.helpers import MODELS, file_bytes
from tests.support.static_host import RUNTIME, static_host
from viz_app.cli import main

OWN_MODELS = {
    "dot": {"feature_width": 448, "colour_bins": 64, "attention_width": 8, "score": "dot"},
    "edited": {"feature_width": 384, "attention_width": 5},
}
ALL_MODELS = [*MODELS, *OWN_MODELS]


def stored_sideways(image):
    """A JPEG as a phone writes it: turned, with a tag that says how to turn it back."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return file_bytes(image.transpose(Image.Transpose.ROTATE_90), exif=exif, quality=95)


@pytest.fixture(scope="package")
def edited_score():
    """As if a student had changed `f_att`, though here for one model only."""
    plain = Decoder.f_att

    def f_att(self, keys, h):
        if self.config.attention_width != OWN_MODELS["edited"]["attention_width"]:
            return plain(self, keys, h)
        return -(keys[:, None] - self.W_h(h)[:, :, None]).square().sum(-1)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Decoder, "f_att", f_att)
        yield


@pytest.fixture(scope="package")
def own_checkpoints(tmp_path_factory, captioner, edited_score):
    folder = tmp_path_factory.mktemp("checkpoints")
    vocabulary = Vocabulary([*SPECIAL_WORDS, "a", "red", "dog", "on", "grass", "cat", "the", "runs"])
    for name, sizes in OWN_MODELS.items():
        torch.manual_seed(0)
        decoder = Decoder(DecoderConfig(len(vocabulary), embedding_width=16, lstm_units=24, **sizes))
        recipe = {"attention": "soft", "lam": 0.0, "encoder": "dinov2-small", "score": decoder.config.score}
        fingerprint = captioner.photos.encoder.fingerprint
        save_checkpoint(folder / f"{name}.safetensors", decoder, vocabulary, fingerprint, recipe, {})
    return folder


@pytest.fixture(scope="package")
def live_folder(tmp_path_factory, own_checkpoints):
    folder = tmp_path_factory.mktemp("live") / "site"
    options = ["--live", "--runtime-dir", RUNTIME, "--checkpoints", own_checkpoints, "--device", "cpu"]
    assert main(["export", "site", *map(str, [folder, *options])]) == 0
    assert list(sat_model.find_checkpoints([own_checkpoints])) == ALL_MODELS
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
