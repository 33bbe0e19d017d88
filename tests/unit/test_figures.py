import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor, ImageSequence
from skimage.color import rgb2xyz

from sat_model import CaptionTrace, SatError
from sat_model.trace import Decoding, Steering
from tests.support.helpers import CAT, HOSTILE, bright_spot, hot_cell_trace
from viz_app.export import figures, heatmap
from viz_app.export.files import render, render_view
from viz_app.export.look import Look
from viz_app.scenes import Scene


def luminance(colour):
    return rgb2xyz(np.asarray(colour, dtype=np.uint8))[1]


def contrast(lighter, darker):
    return (luminance(lighter) + 0.05) / (luminance(darker) + 0.05)


@pytest.mark.parametrize("size", [(560, 280), (280, 420)])
def test_a_hot_cell_lands_on_its_place_in_the_figure(size):
    figure = figures.word_grid(hot_cell_trace(2, 10, size))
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
    assert heatmap.half_region(trace.alpha[1])[0].all(), "no half of a flat map is singled out"


def test_heat_on_a_black_horse_is_brighter_than_no_attention_on_a_white_cat():
    alpha, look = hot_cell_trace(2, 10).alpha[0], Look()
    black, white = (heatmap.overlay(np.full((140, 140, 3), shade), alpha, 4, look) for shade in (0, 255))
    assert luminance(black[25, 105]) > luminance(white[120, 20])
    assert np.ptp(white[120, 20]) == 0 < np.ptp(black[25, 105]), "only attention has colour"


def test_the_half_region_is_the_smallest_that_holds_half():
    for alpha in np.random.default_rng(0).dirichlet(np.full(196, 0.3), 20).reshape(-1, 14, 14):
        cells, share = heatmap.half_region(alpha)
        assert alpha[cells].sum() >= 0.5 > alpha[cells].sum() - alpha[cells].min()
        assert alpha[cells].min() > alpha[~cells].max()
        assert share == cells.mean()


def test_a_view_is_drawn_on_the_screens_scale_with_its_rows_and_region():
    before = hot_cell_trace(2, 10)
    after = replace(before, words=("other", "<end>"), decoding=Decoding(steering=(Steering(0, (38, 39)),)))
    view = {"look": {"top": 40, "labels": ["Before", "After"]}}
    svg = render_view(Scene([before], [before, after]), "svg", "made-up", view)
    texts = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"40", "Before", "After", "spot", "other"} <= texts
    assert figures.REGION.encode() in svg


def test_hidden_cells_are_blanked_and_barred_ones_only_hatched():
    free, left = hot_cell_trace(2, 10), tuple(cell for cell in range(196) if cell % 14 < 7)
    right = tuple(sorted(set(range(196)) - set(left)))

    def halves(decoding):
        figure = figures.word_grid(replace(free, photo=CAT.read_bytes(), decoding=decoding), Look("photo"))
        return np.array_split(np.asarray(figure.axes[1].images[0].get_array()), 2, axis=1)

    plain, steered, hidden = map(halves, (Decoding(), Decoding(steering=(Steering(0, right),)), Decoding(hidden=left)))
    assert len(np.unique(hidden[0].reshape(-1, 3), axis=0)) == 1
    assert 0.05 < (steered[0] != plain[0]).any(-1).mean() < 0.4, "the photo shows between the stripes"
    assert np.array_equal(steered[1], plain[1])
    assert np.array_equal(hidden[1], plain[1])


@pytest.mark.parametrize("view", [[], {"screen": {"a": 1}}, {"look": 3}, {"look": {"top": "x"}}, {"look": {"a": 1}}])
def test_a_senseless_view_is_refused(view):
    with pytest.raises(SatError):
        render_view(Scene([hot_cell_trace(2, 10)]), "svg", "made-up", view)


def test_the_gif_keeps_the_hard_markers_colour():
    trace = replace(hot_cell_trace(2, 10, attention="hard"), photo=CAT.read_bytes())
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(render(Scene([trace]), "gif", "made-up")))):
        assert (np.asarray(frame.convert("RGB")) == ImageColor.getrgb(figures.MARKER)).all(-1).sum() > 50


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml"), ("gif", b"GIF8")]
)
def test_hostile_text_is_drawn_not_interpreted(suffix, start):
    """Matplotlib would raise on $\\nope$ if it took it for mathematics."""
    trace = replace(hot_cell_trace(2, 10, name="$\\nope$<b>\x01.jpg"), words=(HOSTILE, "$\\nope$"))
    data = render(Scene([trace]), suffix, "made-up")
    assert data.startswith(start)
    if suffix == "svg":
        document = ElementTree.fromstring(data)
        assert "$\\nope$<b>" in "".join(document.itertext())
        assert not [node for node in document.iter() if node.tag.endswith(("script", "}img", "}b"))]


def test_the_animation_has_a_frame_per_word(trace):
    assert Image.open(io.BytesIO(render(Scene([trace]), "gif", "soft-0"))).n_frames == len(trace.words)


def test_saved_json_opens_again_with_its_photo(trace):
    again = CaptionTrace.from_json(render(Scene([trace]), "json", "soft-0"))
    assert (again.words, again.photo) == (trace.words, trace.photo)
