"""Maps of Hugging Face's models, on a tiny random one of each kind."""

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.huggingface import maps
from sat_model.huggingface.layouts import Layout
from sat_model.huggingface.recording import Recording, record
from tests.support.helpers import file_bytes
from tests.support.tiny_transformers import KINDS, TEXT, VISION, tiny

PLAIN = Image.new("RGB", (300, 180), "grey")
MARKED = PLAIN.copy()
MARKED.paste("red", (190, 30, 220, 60))


@pytest.fixture(scope="module")
def llava():
    return tiny("llava squeezed")


@pytest.mark.parametrize("kind", KINDS)
def test_a_marked_patch_changes_the_map_where_it_lies(kind):
    """The first layer's keys change only under the mark, so everywhere else its map changes by one factor."""
    model, processor = tiny(kind)
    plain, marked = (
        sat_model.from_transformers(model, processor, photo, answer="a", layers=0, heads=0).alpha[0]
        for photo in (PLAIN, MARKED)
    )
    ratio = np.log((marked + 1e-12) / (plain + 1e-12))
    change = np.abs(ratio - np.median(ratio[plain > 0])) * (plain > 0)
    places = (np.argwhere(change > 0.2 * change.max()) + 0.5) / change.shape * (180, 300)
    assert places.mean(0) == pytest.approx((45, 205), abs=max(10, 300 / change.shape[1] / 2))  # or half a cell
    assert np.abs(places - (45, 205)).max() < 45


@pytest.mark.parametrize(("row", "shift"), [("writes", -1), ("reads", 0)])
def test_the_maps_and_shares_are_those_of_the_models_own_eager_attention(row, shift):
    model, processor = tiny("llava squeezed")
    trace = sat_model.from_transformers(model, processor, MARKED, "?", "ab é.", heads=[(0, 3), (-1, 1)], row=row)
    assert (trace.words, trace.note) == (("ab", "é."), f"heads L0H3, L1H1 · the row that {row} each word")
    model.set_attn_implementation("eager")
    inputs = processor(text="Q<image>? A: ab é.", images=[MARKED], return_tensors="pt")
    first, second = model(**inputs, output_attentions=True).attentions
    rows = ((first[0, 3] + second[0, 1]) / 2)[:, inputs.input_ids[0] == 1].detach().numpy()
    # The last six tokens are a, b, a space, é's two bytes and a stop.
    expected = rows[[-6 + shift, -5 + shift]].mean(0)
    np.testing.assert_allclose(trace.alpha[0].ravel() * trace.share[0], expected, rtol=1e-3)


@pytest.mark.parametrize("kind", ["qwen2_vl", "trocr"])
def test_its_own_answer_is_that_of_generate_and_the_model_is_left_as_it_was(kind):
    model, processor = tiny(kind)
    inputs = processor(images=[MARKED], text=None if kind == "trocr" else "Q<image>? A:", return_tensors="pt")
    said = model.generate(**inputs, max_new_tokens=9, output_scores=True, return_dict_in_generate=True)
    text = processor.tokenizer.decode(said.sequences[0, -9:-1], skip_special_tokens=True)
    prompt = None if kind == "trocr" else "?"
    trace = sat_model.from_transformers(model.train(), processor, MARKED, prompt, max_new_tokens=8)
    assert trace.text == text
    assert "chosen for moving most" in trace.note and CaptionTrace.from_json(trace.to_json()).note == trace.note
    assert "cut short at 8" in trace.note and model.training
    again = model.eval().generate(**inputs, max_new_tokens=9, output_scores=True, return_dict_in_generate=True)
    assert torch.equal(again.scores[0], said.scores[0])


def test_the_model_is_given_a_large_file_upright_and_at_its_full_size(llava, monkeypatch):
    exif, seen = Image.Exif(), []
    exif[0x0112] = 6
    monkeypatch.setattr(maps, "record", lambda *given: seen.append(given[2].size) or record(*given))
    trace = sat_model.from_transformers(*llava, file_bytes(Image.new("L", (1700, 500)), exif=exif), answer="a")
    assert seen == [trace.photo_size] == [(500, 1700)]


def test_no_tensor_grows_with_the_square_of_the_prompt(llava):
    with torch.profiler.profile(profile_memory=True) as profile:
        sat_model.from_transformers(*llava, MARKED, "x" * 2000, "a")
    assert max(event.self_cpu_memory_usage for event in profile.events()) < 2000**2


def test_a_planted_head_is_ranked_first_and_is_the_default(llava, monkeypatch):
    sides = {picture.tobytes(): (left, right) for picture, left, right, _ in maps.pasted_pairs()}

    def planted(model, processor, picture, prompt, answer, *_):
        """Head 2 of layer 1 looks at the named half, head 0 of layer 0 from left to right, and the rest never move."""
        words, weights = answer.rstrip(".").split(), torch.full((2, 8, 8, 2), 0.1)
        weights[0, :5, 0, 1] = weights[0, 5:, 0, 0] = 0
        for side, noun in enumerate(sides[picture.tobytes()]):
            weights[1, words.index(noun) + 1, 2] = torch.eye(2)[side]
        return Recording(
            [f" {word}" for word in words], {0: weights[0].clone, 1: weights[1].clone}, Layout((1, 2)), False
        )

    monkeypatch.setattr(maps, "record", planted)
    best, *others = sat_model.rank_heads(*llava)
    assert best == (1, 2, 1.0) and {head.score for head in others} == {0.5}
    picture, _, _, sentence = next(maps.pasted_pairs())
    assert "head L1H2," in sat_model.from_transformers(*llava, picture, answer=sentence).note
    assert sat_model.from_transformers(*llava, picture, answer=sentence, heads=[best]).alpha[3].tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"layers": 2}, "2 layers of 4 heads"),
        ({"heads": [(0, 4)]}, "2 layers of 4 heads"),
        ({"heads": [(0, 1)], "layers": 0}, "pairs, or"),
        ({"heads": []}, "pairs, or"),
        ({"answer": ["a", "dog"]}, "must be text"),
        ({"row": "next"}, "reads"),
        ({"answer": " "}, "1 to 1,000 tokens"),
    ],
)
def test_a_bad_choice_is_refused_with_its_cause(llava, options, cause):
    with pytest.raises(SatError, match=cause):
        sat_model.from_transformers(*llava, PLAIN, **options)


def test_an_unknown_layout_is_refused_by_name(llava):
    with torch.device("meta"):
        other = hf.LlavaNextForConditionalGeneration(hf.LlavaNextConfig(vision_config=VISION, text_config=TEXT))
    with pytest.raises(SatError, match="'llava_next'"):
        sat_model.from_transformers(other, llava[1], PLAIN)
    with pytest.raises(SatError, match="TrOCRProcessor"):
        sat_model.from_transformers(llava[0], llava[1].tokenizer, PLAIN)
    model, processor = tiny("donut")
    processor.image_processor.do_align_long_axis = True
    with pytest.raises(SatError, match="turns the photo"):
        sat_model.from_transformers(model, processor, PLAIN)
