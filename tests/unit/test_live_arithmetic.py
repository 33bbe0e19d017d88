"""What the browser's back end does without a model, run in Node and checked against Python."""

import json
import subprocess
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image

import sat_model
from sat_model.comparisons import ModelInfo, line_up
from sat_model.vocab import SPECIAL_WORDS, Vocabulary
from tests.support.helpers import ROOT

SEEDS = [0, 1, 7, 2**31, 2**32 - 1]


def in_node(module, function, cases):
    """`function` is JavaScript that takes the module and one case."""
    url = (ROOT / "viz_app/static/backends/browser" / module).as_uri()
    program = f"""
        import {{ readFileSync }} from "node:fs";
        import * as module from {json.dumps(url)};
        console.log(JSON.stringify(JSON.parse(readFileSync(0)).map((each) => ({function})(module, each))));"""
    command = ["node", "--input-type=module", "--eval", program]
    return json.loads(
        subprocess.run(command, input=json.dumps(cases).encode(), stdout=subprocess.PIPE, check=True).stdout
    )


def test_a_seed_draws_numpys_noise():
    draw = "(m, seed) => Array.from({ length: 61 * 196 }, m.seededGenerator(seed).exponential)"
    expected = [np.random.default_rng(seed).standard_exponential(61 * 196, dtype=np.float32) for seed in SEEDS]
    np.testing.assert_allclose(in_node("random.js", draw, SEEDS), expected, rtol=1e-6)


def test_a_seed_picks_pythons_control_region():
    order = np.random.default_rng(0).permutation(196)
    cases = [((order < size).tolist(), seed) for size in (0, 1, 40, 150, 195, 196) for seed in SEEDS]
    expected = [sat_model.random_region(np.reshape(like, (14, 14)), seed).ravel().tolist() for like, seed in cases]
    assert in_node("random.js", "(m, each) => m.randomRegion(...each)", cases) == expected


@pytest.mark.parametrize("size", [(431, 260), (196, 300), (33, 7), (1, 1)])
def test_a_photo_is_resized_to_pillows_very_bytes(size):
    pixels = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 4), dtype=np.uint8)
    picture = {"width": size[0], "height": size[1], "data": pixels.ravel().tolist()}
    (resized,) = in_node("resize.js", "(m, picture) => [...m.squeezed(picture, 196)]", [picture])
    expected = Image.fromarray(pixels[..., :3]).resize((196, 196), Image.Resampling.BICUBIC)
    np.testing.assert_array_equal(np.reshape(resized, (196, 196, 3)), expected)


@pytest.mark.parametrize("known", [["t-shirt", "'s", "don't", "dog"], ["t", "shirt", "s", "don", "dog", "constructor"]])
def test_a_sentence_is_split_into_pythons_words(known):
    words = [*SPECIAL_WORDS, *known]
    sentences = [
        "The dog’s T shirt, the DOG 's t - shirts; don't, do n't, 's' and it shirt",
        "un cafe\u0301's été t-shirté 3½ x_y ét shirt",
        "一只狗 runs在草地上 कुत्ता İstanbul ΟΔΟΣ 🐕 <end> __proto__ constructor",
        " ... ",
        "<start> a do\u00adg \u200e[SEP] startseq endseqs </S> t\u200cshirt dog\u200d می\u200cرود a\u200bb",
    ]
    split = in_node(
        "words.js",
        "(m, [words, text]) => m.createVocabulary({ words, small_words: [] }).split(text)",
        [(words, s) for s in sentences],
    )
    assert split == [Vocabulary(words).split(sentence) for sentence in sentences]


def test_models_are_lined_up_as_python_lines_them_up():
    random = np.random.default_rng(0)
    choices = {
        "attention": ["soft"] * 6 + ["hard", "none", "external"],
        "lam": [0.0, 0.3, 1.0, 10.0],
        "encoder": ["dinov2-small"] * 4 + ["resnet101"],
        "score": ["additive"] * 4 + ["dot"],
        "family": ["a", "b"],
        "edited": [False] * 4 + [True],
        "started_from": ["", "soft-0"],
    }
    crowds = [
        [
            ModelInfo(
                f"model {n}", weights="", **{key: some[random.integers(len(some))] for key, some in choices.items()}
            )
            for n in range(size)
        ]
        for size in range(1, 25)
    ]
    traces = [[{"model": asdict(model)} for model in crowd] for crowd in crowds]
    expected = json.loads(json.dumps([asdict(line_up(crowd)) for crowd in crowds]))
    assert max(len(lineup["sweeps"]) for lineup in expected) > 1
    assert in_node("lineup.js", "(m, traces) => m.lineUp(traces)", traces) == expected
