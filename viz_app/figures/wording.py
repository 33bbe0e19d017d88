"""What a figure says in words. Its phrases are the page's own, so that the two cannot drift apart."""

import json
import math
from collections.abc import Sequence

from sat_model import CaptionTrace
from sat_model.comparisons import line_up
from sat_model.machine.terminal import printable
from sat_model.trace.tokens import bare

from ..pages import STATIC
from . import heatmap
from .look import Look

_PHRASES = json.loads((STATIC / "phrases.json").read_bytes())


def phrase(key: str, **values: object) -> str:
    return _PHRASES[key].format(**values)


def short(text: str, most: int) -> str:
    shown = printable(text)  # A control character would make an SVG unreadable.
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def is_given(trace: CaptionTrace) -> bool:
    return trace.decoding is not None and trace.decoding.sentence is not None


def caption_of(trace: CaptionTrace) -> str:
    return f"“{short(trace.text, 600)}”"


def maker_of(trace: CaptionTrace, following: bool = True) -> str:
    """The model, and anything that was done to it."""
    model, decoding = trace.model, trace.decoding
    kind = line_up([model]).labels[model.name]
    # A scene may have put the label into the name, to tell one model's traces apart.
    name = short(model.name.removesuffix(f": {trace.label}"), 60)
    obvious = trace.external or kind in (f"{model.name} attention", model.name.replace("-", " "))
    notes = [short(trace.label, 80), name if obvious else f"{name} ({short(kind, 80)})", short(trace.note, 300)]
    if decoding:
        if model.attention == "hard":
            notes += [phrase("likeliestCell") if decoding.seed is None else phrase("seed", seed=decoding.seed)]
        notes += [phrase("sharpness", sharpness=f"{decoding.sharpness:g}")] * (decoding.sharpness != 1)
        notes += [phrase("following")] * (following and is_given(trace))
        notes += [phrase("steered", word=first.step + 1) for first in decoding.steering[:1]]
        notes += [phrase("hidden")] * bool(decoding.hidden)
        notes += [phrase("truncated", words=decoding.max_words)] * trace.truncated
    return " · ".join(filter(None, notes))


def word_of(trace: CaptionTrace, step: int) -> str:
    return printable(bare(trace.words[step])) + " (unknown)" * _is_unknown(trace, step)


def note_of(trace: CaptionTrace, step: int, look: Look, probability: bool = True) -> str:
    """The map's extent and the word's probability. An unknown word has none: the model's is that of any rare word."""
    if trace.model.attention == "none":
        notes = [phrase("none")]
    elif look.glimpses and trace.location is not None:
        notes = [phrase("odds", share=percent(trace.alpha[step].flat[trace.location[step]]))]
    else:
        notes = [phrase("half", share=whole_percent(max(0.01, heatmap.half_region(trace.alpha[step])[1])))]
    if trace.share is not None:
        notes += [phrase("onImage", share=percent(trace.share[step]))]
    if probability and trace.log_prob is not None and not _is_unknown(trace, step):
        notes += [f"p {percent(math.exp(min(0, trace.log_prob[step])))}"]
    return " · ".join(notes)


def marks_of(traces: Sequence[CaptionTrace], look: Look) -> str:
    """The key to those marks that these traces' panels have."""
    lines = any(heatmap.has_outline(trace, step, look) for trace in traces for step in look.steps(trace))
    squares = any(trace.location is not None for trace in traces)
    return " ".join([phrase("outline")] * lines + [phrase("glimpse")] * squares)


def percent(share: float) -> str:
    return "<0.1%" if share < 0.001 else f"{100 * share:.{1 if share < 0.0995 else 0}f}%"


def whole_percent(share: float) -> str:
    return f"{math.floor(100 * share + 0.5)}%"  # as the page rounds


def _is_unknown(trace: CaptionTrace, step: int) -> bool:
    return trace.unknown is not None and bool(trace.unknown[step])
