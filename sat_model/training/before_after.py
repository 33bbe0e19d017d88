"""A few captions by a fine-tuned model and by its parent, to show what it learned and what it kept."""

from collections.abc import Callable

from ..data.datasets import Example
from ..data.features import FeatureCache, Features
from ..evaluation.captions import write_captions
from ..storage.checkpoint import Checkpoint
from ..storage.files import ASSETS
from ..trace import Decoding
from ..vocab import join_words
from .inputs import Inputs

_EACH = 2
_UNRELATED = [Example(ASSETS / "examples" / name, ()) for name in ("kitten.jpg", "coffee.jpg")]


def photos_to_show(inputs: Inputs, store: FeatureCache) -> dict[str, Features]:
    own = {"trained on": inputs.training, "held out": next(iter(inputs.validation), None)}
    shown = {kind: photos.only(range(min(_EACH, len(photos)))) for kind, photos in own.items() if photos}
    return shown | {"not from your data": store.features(_UNRELATED, lambda _: None)}


def report_before_and_after(
    shown: dict[str, Features], before: Checkpoint, after: Checkpoint, report: Callable[[str], None]
) -> None:
    decoding = Decoding(max_words=max(Decoding.max_words, after.max_words + 1))
    for kind, photos in shown.items():
        said = [write_captions(m.decoder, m.vocabulary, m.info.attention, photos, decoding) for m in (before, after)]
        for example, *captions in zip(photos.examples, *said, strict=True):
            report(f"{example.photo.name} ({kind})")
            for when, caption in zip(("before:", "after: "), captions, strict=True):
                report(f"  {when} {join_words(caption.split())}")
