import io
import re
from dataclasses import replace
from itertools import groupby
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.text import Text
from PIL import Image, ImageColor, ImageSequence
from skimage.color import rgb2xyz
from skimage.draw import polygon2mask

from sat_model import SatError
from sat_model.trace import Decoding, Steering
from tests.support.helpers import CAT, HOSTILE, bright_spot, hot_cell_trace
from viz_app.figures import heatmap, panels, sheets
from viz_app.figures.files import render, render_view
from viz_app.figures.look import Look
from viz_app.figures.summary import things_of
from viz_app.scenes import Scene


def luminance(colour):
    return rgb2xyz(np.asarray(colour, dtype=np.uint8))[1]


def contrast(lighter, darker):
    return (luminance(lighter) + 0.05) / (luminance(darker) + 0.05)


@pytest.mark.parametrize("size", [(560, 280), (280, 420)])
def test_a_hot_cell_lands_on_its_place_in_the_figure(size):
    figure = sheets.word_grid(hot_cell_trace(2, 10, size))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    left, bottom, right, top = np.round(figure.axes[1].get_window_extent().extents).astype(int)
    panel = np.asarray(canvas.buffer_rgba())[::-1][bottom + 1 : top - 1, left + 1 : right - 1][::-1]
    assert panel.shape[1] / panel.shape[0] == pytest.approx(size[0] / size[1], rel=0.03)
    assert bright_spot(panel) == pytest.approx((10.5 / 14, 2.5 / 14), abs=0.015)


@pytest.mark.parametrize("colours", ["heat", "spotlight"])
def test_a_flat_map_is_drawn_flat_and_a_focused_one_stands_out_from_it(colours):
    trace, photo = hot_cell_trace(2, 10), np.full((140, 140, 3), 255)
    focused, flat = (heatmap.overlay(photo, alpha, heatmap.shared_top([trace]), Look(colours)) for alpha in trace.alpha)
    assert len(np.unique(flat.reshape(-1, 3), axis=0)) == 1
    assert contrast(focused[25, 105], flat[25, 105]) >= 3  # what WCAG asks of a graphic
    assert not heatmap.outline(trace.alpha[1]), "no half of a flat map is singled out"


def test_heat_on_a_black_horse_is_brighter_than_no_attention_on_a_white_cat():
    alpha, look = hot_cell_trace(2, 10).alpha[0], Look("heat")
    black, white = (heatmap.overlay(np.full((140, 140, 3), shade), alpha, 4, look) for shade in (0, 255))
    assert luminance(black[25, 105]) > luminance(white[120, 20])
    assert np.ptp(white[120, 20]) == 0 < np.ptp(black[25, 105]), "only attention has colour"


def test_the_half_region_is_the_smallest_that_holds_half():
    for alpha in np.random.default_rng(0).dirichlet(np.full(196, 0.3), 20).reshape(-1, 14, 14):
        cells, share = heatmap.half_region(alpha)
        assert alpha[cells].sum() >= 0.5 > alpha[cells].sum() - alpha[cells].min()
        assert alpha[cells].min() > alpha[~cells].max()
        assert share == cells.mean()


def test_the_default_look_keeps_the_photos_own_colours_where_the_model_looks():
    photo = np.full((140, 140, 3), (200, 40, 30))
    drawn = heatmap.overlay(photo, hot_cell_trace(2, 10).alpha[0], 4, Look())
    assert drawn[25, 105].tolist() == [200, 40, 30]
    assert drawn[120, 20].argmax() == 2, "and is blue elsewhere"


@pytest.mark.parametrize("grid", [(14, 14), (9, 16)])
def test_the_smooth_line_holds_half_of_the_attention(grid):
    for alpha in np.random.default_rng(0).dirichlet(np.full(np.prod(grid), 0.1), 5).reshape(-1, *grid):
        fine = np.kron(alpha, np.full((20, 20), 1 / 400))
        masks = [polygon2mask(fine.shape, loop[:, ::-1] * fine.shape - 0.5) for loop in heatmap.outline(alpha)]
        assert fine[np.logical_xor.reduce(masks)].sum() == pytest.approx(0.5, abs=0.03)


def test_the_line_holds_a_lone_peak_in_the_middle_against_a_corner():
    alpha = np.zeros((8, 8))
    alpha[4, 4], alpha[0, 0] = 0.6, 0.4
    assert any(Path(loop).contains_point((4.5 / 8, 4.5 / 8)) for loop in heatmap.outline(alpha))


@pytest.mark.parametrize(("attention", "key"), [("soft", "White line"), ("hard", "Blue square"), ("none", "uniform. ")])
def test_the_key_names_the_marks_that_are_drawn_and_none_has_no_line(attention, key):
    trace = hot_cell_trace(2, 10, attention=attention)
    _, panel, _, legend = sheets.word_grid(trace).axes
    assert key in legend.get_xlabel()
    assert bool(panel.lines) == ("line" in legend.get_xlabel()) == bool(things_of(trace)) == (attention != "none")
    assert bool(panel.patches) == ("square" in legend.get_xlabel())


def test_coverage_is_red_above_an_even_share_grey_at_it_and_blue_below():
    alpha = np.array([[[0.625, 0.25, 0.125, 0]]])
    red, grey, blue, _ = heatmap.coverage(np.full((1, 4, 3), 128), alpha, smooth=False)[0]
    assert (red.argmax(), np.ptp(grey), blue.argmax(), heatmap.unevenness(alpha)) == (0, 0, 2, 0.375)


def test_a_saved_trace_keeps_the_scale_that_it_had_on_screen():
    tops = [heatmap.shared_top([replace(hot_cell_trace(2, 10), screen={"top": top})]) for top in ("9", "nan", "x")]
    assert tops == [9, 4, 4]


def lettering_of(figure, monkeypatch):
    """All the text that matplotlib draws, whatever the file's format."""
    drawn, draw = [], Text.draw
    monkeypatch.setattr(Text, "draw", lambda text, renderer: drawn.append(text.get_text()) or draw(text, renderer))
    figure()
    return " ".join(" ".join(drawn).split())


@pytest.mark.parametrize(("suffix", "kind"), [("png", "words"), ("gif", "words"), ("pdf", "summary"), ("svg", "rows")])
def test_every_figure_says_whose_it_is_and_what_was_done(monkeypatch, suffix, kind):
    trace = hot_cell_trace(2, 10)
    trace = replace(
        trace,
        model=replace(trace.model, edited=True),
        decoding=Decoding(sentence="spot", sharpness=3),
        unknown=[True, False],
        log_prob=np.log([0.009, 0.25]),
        credit="Photo: Someone, CC BY",
        label="Control",
    )
    scene = Scene([trace], [trace] * (1 + (kind == "rows")))
    text = lettering_of(lambda: render_view(scene, suffix, "made-up", {"summary": kind == "summary"}), monkeypatch)
    for fact in ("Photo: Someone, CC BY", "Control · made-up", "edited", "sharpness 3"):
        assert fact in text
    assert re.search("[Gg]iven|follows", text)
    assert "0.9%" not in text, "that is the probability of any rare word"
    assert ("p 25%" in text) == (kind == "words")


@pytest.mark.parametrize("colours", ["veil", "photo"])
def test_the_gif_has_a_frame_per_word_and_one_steady_legend_or_none(colours):
    trace = replace(hot_cell_trace(2, 10), photo=CAT.read_bytes())
    gif = Image.open(io.BytesIO(render(Scene([trace]), "gif", "made-up", look=Look(colours))))
    first, second = (np.asarray(frame.convert("RGB"), int)[-84:] for frame in ImageSequence.Iterator(gif))
    assert np.array_equal(first, second)
    longest_stroke = max(len(list(run)) for row in first.min(-1) < 200 for dark, run in groupby(row) if dark)
    assert (longest_stroke > 200) == (colours == "veil")


def test_a_view_is_drawn_on_the_screens_scale_with_its_rows_and_region():
    before = replace(hot_cell_trace(2, 10), label="Before")
    after = replace(before, label="After", words=("other", "<end>"), decoding=Decoding(steering=(Steering(0, (38,)),)))
    view = {"look": {"top": 40}}
    svg = render_view(Scene([before], [before, after]), "svg", "made-up", view)
    texts = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"40", "Before", "After", "spot", "other"} <= {text.split(" · ")[0] for text in texts}
    assert panels.REGION.encode() in svg


def test_hidden_cells_are_blanked_and_barred_ones_only_hatched():
    free, left = hot_cell_trace(2, 10), tuple(cell for cell in range(196) if cell % 14 < 7)
    right = tuple(sorted(set(range(196)) - set(left)))

    def halves(decoding):
        figure = sheets.word_grid(replace(free, photo=CAT.read_bytes(), decoding=decoding), Look("photo"))
        return np.array_split(np.asarray(figure.axes[1].images[0].get_array()), 2, axis=1)

    plain, steered, hidden = map(halves, (Decoding(), Decoding(steering=(Steering(0, right),)), Decoding(hidden=left)))
    assert len(np.unique(hidden[0].reshape(-1, 3), axis=0)) == 1
    assert 0.05 < (steered[0] != plain[0]).any(-1).mean() < 0.4, "the photo shows between the stripes"
    assert np.array_equal(steered[1], plain[1])
    assert np.array_equal(hidden[1], plain[1])


@pytest.mark.parametrize(
    "view", [[], {"screen": {"a": 1}}, {"look": 3}, {"look": {"top": "x"}}, {"look": {"dpi": 900}}]
)
def test_a_senseless_view_is_refused(view):
    with pytest.raises(SatError):
        render_view(Scene([hot_cell_trace(2, 10)]), "svg", "made-up", view)


def test_the_gif_keeps_the_hard_markers_colour():
    trace = replace(hot_cell_trace(2, 10, attention="hard"), photo=CAT.read_bytes())
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(render(Scene([trace]), "gif", "made-up")))):
        assert (np.asarray(frame.convert("RGB")) == ImageColor.getrgb(panels.MARKER)).all(-1).sum() > 50


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml"), ("gif", b"GIF8")]
)
def test_hostile_text_is_drawn_not_interpreted(suffix, start):
    """Matplotlib would raise on $\\nope$ if it took it for mathematics."""
    trace = replace(hot_cell_trace(2, 10), credit="$\\nope$<b>\x01.jpg", words=(HOSTILE, "$\\nope$"))
    data = render(Scene([trace]), suffix, "made-up")
    assert data.startswith(start)
    if suffix == "svg":
        document = ElementTree.fromstring(data)
        assert "$\\nope$<b>" in "".join(document.itertext())
        assert not [node for node in document.iter() if node.tag.endswith(("script", "}img", "}b"))]
