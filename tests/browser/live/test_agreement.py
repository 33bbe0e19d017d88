"""One set of questions, put to Python and to the browser."""

import base64
import io
import json
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageCms

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.photos import open_photo
from sat_model.portable import resized_pixels
from sat_model.trace import jpeg_from_url, jpeg_url
from tests.support.helpers import CAT, DOG, MODELS, file_bytes
from tests.support.static_host import SiteWorker, WorkerRefusal, static_host
from viz_app.examples import shipped_examples
from viz_app.server.models import Models
from viz_app.server.service import Service
from viz_app.server.uploads import Uploads

from .conftest import OWN_MODELS, stored_sideways

SOURCE = {"example": "dog"}
LEFT = [cell % 14 < 6 for cell in range(196)]
# How far a number may differ. The others have four or more digits, and must be within 1e-3.
COARSE = dict.fromkeys(("keys", "values", "query", "glimpse", "context", "gates", "memory", "hidden", "scores"), 0.011)


@pytest.fixture(scope="module")
def worker(browser, live_folder):
    with static_host(live_folder) as host, browser.new_page(reduced_motion="reduce") as page:
        page.goto(host.url)
        yield SiteWorker(page)


@pytest.fixture(scope="module")
def python(own_checkpoints):
    checkpoints = sat_model.find_checkpoints([own_checkpoints])
    models = Models(checkpoints, lambda path: sat_model.load(path, device="cpu"))
    service = Service(models, shipped_examples(), Mock(Uploads))

    return lambda question, **values: json.loads(json.dumps(getattr(service, question)(**values)))


@pytest.fixture(scope="module")
def own(python):
    return {trace["model"]["name"]: trace for trace in python("scene", source=SOURCE)["own"]}


def assert_same(ours, expected, path="answer", within=1e-3):
    if isinstance(expected, dict):
        assert set(ours) - {"photo_size"} == set(expected) - {"photo_size"}, path  # which only Python uses
        for key in ours:
            assert_same(ours[key], expected[key], f"{path}.{key}", COARSE.get(key, within))
    elif isinstance(expected, list):
        assert len(ours) == len(expected), path
        for place, pair in enumerate(zip(ours, expected, strict=True)):
            assert_same(*pair, f"{path}[{place}]", within)
    elif isinstance(expected, float):
        assert abs(ours - expected) <= within * max(1, abs(expected)), path
    else:
        assert ours == expected, path


@pytest.fixture
def both(worker, python):
    def ask(question, **values):
        answer = worker.ask(question, **values)
        assert_same(answer, python(question, **values))
        return answer

    return ask


def test_the_browser_answers_every_question_of_the_server_but_export(site_description):
    public = {name for name in vars(Service) if not name.startswith("_")}
    assert set(site_description["questions"]) == public - {"export", "caption", "models"} | {"upload"}


@pytest.mark.parametrize(("example", "beam"), [("dog", 1), ("kitten", 3), ("giraffes", 7)])
def test_every_model_writes_the_same_caption(worker, python, example, beam):
    expected = python("scene", source={"example": example}, beam=beam)
    del expected["photo"]  # The page has it already.
    assert_same(worker.ask("scene", source={"example": example}, beam=beam), expected)
    assert [trace["model"]["name"] for trace in expected["own"]] == [*MODELS, *OWN_MODELS]
    assert expected["lineup"]["labels"]["edited"].endswith("edited")


@pytest.mark.parametrize(("model", "sharpness"), [("soft-0", 0), ("soft-0", 2.5), ("hard", 10_000), ("mean", 5)])
def test_sharpness_agrees_and_lasts_through_the_experiments(both, model, sharpness):
    trace = both("sharpen", source=SOURCE, model=model, beam=2, sharpness=sharpness)
    assert (np.ptp(trace["alpha"]) == 0) == (sharpness == 0 or model == "mean")
    both("steer", source=SOURCE, trace=trace, step=1, painted=LEFT, only=True, seed=0)
    both("what_if", source=SOURCE, trace=trace, step=1)


def test_a_seed_samples_the_same_cells(both):
    sentence = "A zyzzyva’s dog runs in a T shirt"
    drawn = [both("follow", source=SOURCE, sentence=sentence, model="hard", seed=seed) for seed in (None, 0, 2**32 - 1)]
    assert len({tuple(traces[0]["location"]) for traces in drawn}) == 3
    assert all(any(trace["unknown"]) for trace in both("follow", source=SOURCE, sentence=sentence, seed=5))


@pytest.mark.parametrize("model", ["soft-0", "hard", *OWN_MODELS])
def test_the_labs_experiments_agree(both, own, model):
    question = {"source": SOURCE, "trace": own[model]}
    steered = both("steer", **question, step=1, painted=LEFT, only=True, seed=3)["after"]
    both("steer", **question, step=0, painted=LEFT, only=False, seed=4)
    both("open_caption", **question)
    both("what_if", source=SOURCE, trace=steered, step=1)
    # In a wider beam, two of the untrained "mean" model's branches have exactly the same score.
    both("beam_search", source=SOURCE, model=model, beam=3 if model == "mean" else 5)


@pytest.mark.parametrize("part", ["after", "control"])
def test_hiding_agrees_as_far_as_the_rounded_encoder_allows(worker, python, part):
    question = {"source": SOURCE, "model": "soft-0", "beam": 1, "painted": LEFT, "seed": 2, "only": True, "part": part}
    ours, expected = (ask("hide", **question)[part] for ask in (worker.ask, python))
    assert ours["hidden"] == expected["hidden"]
    assert not np.reshape(ours["alpha"], (-1, 196))[:, ours["hidden"]].any()
    assert np.abs(np.subtract(ours["alpha"][0], expected["alpha"][0])).sum() / 2 < 0.05


def test_hiding_on_an_example_comes_with_the_same_encoders_caption_of_the_whole_photo(worker, own):
    region = {"painted": LEFT, "only": False, "seed": 0, "part": "after"}
    before = worker.ask("hide", source=SOURCE, model="soft-0", beam=3, **region)["before"]
    upload = worker.upload("dog.png", file_bytes(open_photo(DOG).decode(), "PNG"))
    assert before["alpha"] == worker.ask("scene", source=upload, beam=3, model="soft-0")["own"][0]["alpha"]
    assert before["alpha"] != own["soft-0"]["alpha"]


def test_nothing_of_a_hidden_region_reaches_the_caption(worker):
    photo = np.array(Image.open(DOG).resize((196, 196)))
    changed = np.where(np.arange(196)[:, None] < 6 * 14, 255 - photo, photo)
    sources = [worker.upload("a.png", file_bytes(Image.fromarray(pixels), "PNG")) for pixels in (photo, changed)]
    assert sources[0] != sources[1]
    first, second = (
        worker.ask("hide", source=s, model="edited", beam=1, painted=LEFT, seed=0, only=False, part="after")
        for s in sources
    )
    assert first == second


def test_the_encoders_attention_agrees(worker, python):
    ours, expected = (ask("self_attention", source=SOURCE, cell=101, model="soft-0") for ask in (worker.ask, python))
    assert np.abs(np.subtract(ours["weights"], expected["weights"])).sum(-1).mean() / 2 < 0.03
    np.testing.assert_allclose(np.sum(ours["weights"], -1) + ours["class_token"], 1, atol=5e-3)


def test_an_upload_and_a_frame_are_seen_as_python_sees_them(worker, captioner):
    source = worker.upload("kitten.jpg", CAT.read_bytes())
    expected = captioner.caption(CAT, 1)
    (followed,) = worker.ask("follow", source=source, sentence=expected.text, model="soft-0")
    assert np.abs(followed["alpha"] - expected.alpha).sum((1, 2)).mean() / 2 < 0.03
    frame = worker.ask("frame", jpeg=jpeg_url(CAT.read_bytes()), model="soft-0", beam=1)
    assert (frame["image"], frame["decoding"]["beam"], frame["alpha"][0]) == ("camera", 1, followed["alpha"][0])
    assert CaptionTrace.from_dict(frame).text == frame["text"]


def half_clear(image):
    image.putalpha(Image.linear_gradient("L").resize(image.size))
    return file_bytes(image, "PNG", compress_level=1)


def with_red_and_blue_swapped_by_its_profile(image):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    return file_bytes(image, "PNG", icc_profile=swapped, compress_level=1)


PHOTOS = {
    "turned.jpg": stored_sideways,
    "clear.png": half_clear,
    "profile.png": with_red_and_blue_swapped_by_its_profile,
    "phone.jpg": lambda image: stored_sideways(image.resize((4032, 3024))),
    "uneven.jpg": lambda image: file_bytes(image.resize((3301, 1003))),
    "large.bmp": lambda image: file_bytes(image.resize((2301, 1901)).convert("L"), "BMP"),
}


@pytest.mark.parametrize("name", PHOTOS)
def test_a_photo_is_read_as_python_reads_it(worker, captioner, name):
    content = PHOTOS[name](Image.open(DOG))
    source, decoded = worker.upload(name, content), open_photo(content).decode()
    pixels = np.frombuffer(base64.b64decode(source["pixels"]["196"]), np.uint8).reshape(196, 196, 3)
    assert np.abs(pixels.astype(int) - resized_pixels(captioner.photos.encoder, decoded)).mean() < 1
    shown, expected = (
        Image.open(io.BytesIO(j)) for j in (jpeg_from_url(source["photo"]), captioner.encode(content).jpeg)
    )
    assert shown.size == expected.size
    assert not shown.getexif()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: file_bytes(Image.new("RGB", (64, 64)), "HEIF"), "is a HEIC photo, which this browser cannot open"),
        (lambda: file_bytes(Image.new("RGB", (64, 64)), "TIFF"), "is a TIFF picture"),
        (lambda: b"%PDF-1.7", "is a PDF document"),
        (lambda: DOG.read_bytes()[:100], "is a damaged JPEG"),
        (lambda: b"hello", "is not a photo"),
        (lambda: b"", "is empty"),
    ],
)
def test_a_file_that_the_browser_cannot_open_is_named_for_what_it_is(worker, content, message):
    with pytest.raises(WorkerRefusal, match=f"^x.jpg {message}"):
        worker.upload("x.jpg", content())


@pytest.mark.parametrize("sentence", ["?!", "dog " * 61, "x" * 1001])
def test_both_refuse_the_same_sentences(worker, python, sentence):
    with pytest.raises(SatError) as expected:
        python("follow", source=SOURCE, sentence=sentence)
    with pytest.raises(WorkerRefusal) as ours:
        worker.ask("follow", source=SOURCE, sentence=sentence)
    assert str(ours.value) == str(expected.value)
