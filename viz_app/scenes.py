"""A scene is one photo with its traces: what the viewer and the figures are drawn from."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.comparisons import line_up
from sat_model.photos import open_photo
from sat_model.trace import MAX_NAME_LENGTH, Decoding, jpeg_url

if TYPE_CHECKING:
    from sat_model.encoders.cache import AnyPhoto

PAGE_DIGITS = 5
MAX_TRACES = 32  # in one file or request, and far more than fit side by side
_LISTS = ("own", "shared")
_ALIKE = 48  # of 255: more than resizing and compression change a pixel, at half of the smaller picture's size


@dataclass(frozen=True)
class Scene:
    own: Sequence[CaptionTrace]  # each model's own caption
    shared: Sequence[CaptionTrace] = ()  # every model on one sentence, so that their words line up

    @property
    def photo(self) -> bytes | None:
        return self.own[0].photo

    def to_dict(self, photo: bool = True) -> dict[str, Any]:
        return self._document(photo, lambda trace: trace.to_dict(digits=PAGE_DIGITS), self.shared)

    def packed(self) -> dict[str, Any]:
        """For a page that holds this scene alone. `shared` is null if it is `own`. static/core/bytes.js unpacks it."""
        return self._document(True, _packed, None if self.shared is self.own else self.shared)

    def _document(
        self, photo: bool, form: Callable[[CaptionTrace], dict[str, Any]], shared: Sequence[CaptionTrace] | None
    ) -> dict[str, Any]:
        return {
            "name": self.own[0].image,
            "photo": jpeg_url(self.photo) if photo and self.photo else None,
            "own": [*map(form, self.own)],
            "shared": None if shared is None else [*map(form, shared)],
            "lineup": asdict(line_up(trace.model for trace in self.own)),
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Scene":
        if not isinstance(document, Mapping) or not all(isinstance(document.get(key), list) for key in _LISTS):
            raise SatError("This is a damaged trace: it lacks the lists of each model's own and shared traces.")
        if not document["own"]:
            raise SatError("There is no trace to show.")
        _require_few(max(len(document[key]) for key in _LISTS))
        # The photo is read as part of a trace, so that it meets the same checks.
        first = document["own"][0]
        photo = CaptionTrace.from_dict(
            {**first, "photo": document.get("photo")} if isinstance(first, dict) else first
        ).photo
        own, shared = (
            [replace(CaptionTrace.from_dict(trace), photo=photo) for trace in document[key]] for key in _LISTS
        )
        return cls(_named_apart(own), _named_apart(shared))

    @classmethod
    def of(cls, traces: CaptionTrace | Iterable[CaptionTrace]) -> "Scene":
        """One trace, or several of one photo, on any grids."""
        traces = list(traces) if isinstance(traces, Iterable) else [traces]
        if not traces:
            raise SatError("There is no trace to show.")
        for other in (each for each in traces if not isinstance(each, CaptionTrace)):
            raise SatError(f"Expected traces, not {type(other).__name__}. CaptionTrace.from_maps makes one of arrays.")
        _require_few(len(traces))
        first = next((trace for trace in traces if trace.photo), traces[0])
        for other in (each for each in traces if not _of_one_photo(first, each)):
            raise SatError(_two_photos(first, other))
        own = _named_apart([replace(trace, photo=trace.photo or first.photo) for trace in traces])
        return cls(own, own if len({trace.words for trace in own}) == 1 else ())


def _packed(trace: CaptionTrace) -> dict[str, Any]:
    """Another model's maps may have millions of cells. As 16 bits of √α, even faint ones keep three digits."""
    if not trace.external:
        return trace.to_dict(digits=PAGE_DIGITS)
    roots = base64.b64encode((np.sqrt(trace.alpha.clip(0, 1)) * 0xFFFF).round().astype("<u2").tobytes()).decode()
    rest = replace(trace, alpha=np.ones((len(trace.words), 1, 1))).to_dict(digits=PAGE_DIGITS)
    return rest | {"alpha": None, "packed": {"rows": trace.grid[0], "columns": trace.grid[1], "roots": roots}}


def _require_few(count: int) -> None:
    if count > MAX_TRACES:
        raise SatError(f"There are {count} traces. At most {MAX_TRACES} can be shown together.")


def _of_one_photo(one: CaptionTrace, other: CaptionTrace) -> bool:
    """Another model may have been given a resized copy, and arrays have no names, so the pictures are compared."""
    if not one.photo or not other.photo:
        return one.image == other.image
    if one.photo == other.photo:
        return True
    pictures = [open_photo(jpeg).decode() for jpeg in (one.photo, other.photo)]
    width, height = (min(sides) // 2 + 1 for sides in zip(*(picture.size for picture in pictures), strict=True))
    first, second = (
        np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR), int) for picture in pictures
    )
    return bool(np.abs(first - second).max() < _ALIKE and np.abs(first - second).mean() < _ALIKE / 8)


def _two_photos(one: CaptionTrace, other: CaptionTrace) -> str:
    return (
        f"Only one photo can be shown at a time, and these traces are of two: {one.image} and {other.image}. If a "
        "model saw a cropped or padded copy, give from_maps the whole photo, and that part of it as box=."
    )


def _named_apart(traces: Sequence[CaptionTrace]) -> list[CaptionTrace]:
    """An experiment gives several traces of one model. Each gets a name, so that it can be chosen."""
    models = [trace.model.name for trace in traces]
    named: dict[str, CaptionTrace] = {}
    for trace, model in zip(traces, models, strict=True):
        stem = f"{model}: {trace.label}"[: MAX_NAME_LENGTH - 5] if trace.label and models.count(model) > 1 else model
        name = next(name for name in chain([stem], (f"{stem} ({n})" for n in count(2))) if name not in named)
        named[name] = replace(trace, model=replace(trace.model, name=name))
    return list(named.values())


def compute_scene(
    photo: "AnyPhoto",
    models: Sequence["sat_model.Captioner"],
    beam: int = Decoding.beam,
    sentence: str | None = None,
    seed: int | None = None,
    sharpness: float = 1,
) -> Scene:
    """Without a `sentence`, all follow the default model's caption."""
    own = sat_model.compare(photo, models=models, beam=beam, seed=seed, sharpness=sharpness)
    leader = next((trace for trace in own if trace.model.name == DEFAULT_MODEL), own[0])
    shared = [
        trace
        if sentence is None and trace.words == leader.words and not leader.truncated
        else model.follow(photo, leader.text if sentence is None else sentence, seed=seed, sharpness=sharpness)
        for model, trace in zip(models, own, strict=True)
    ]
    return Scene(own, shared)
