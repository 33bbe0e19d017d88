"""The photos to be scored, and every measure of one model on them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..data.entities import Sentence, read_sentences
from ..data.features import Features
from ..data.naming import Named, Subjects
from ..encoders import Encoder
from ..errors import DataError
from ..storage.checkpoint import Checkpoint
from ..trace import Decoding
from . import attention, naming, removal
from .captions import MeteorScorer, bleu, bleu_counts, cider_per_photo, write_captions
from .intervals import bootstrap, means

Label = TypeVar("Label", Named, Subjects)


class Labelled(Generic[Label]):
    """Photos' features, and the labels of those that have them."""

    def __init__(self, features: Features, labels: Sequence[Label], split: str) -> None:
        kept = {example.photo for example in features.examples}
        self.features, self.split = features, split
        self.labels: list[Label] = [label for label in labels if label.photo in kept]


class Scores(NamedTuple):
    entry: dict[str, Any]  # as in the scores file
    per_photo: dict[tuple[str, ...], np.ndarray]  # by its place in `entry`, each score that is a mean over photos

    def add_mean(self, *place: str, values: Sequence[float] | np.ndarray, **notes: Any) -> None:
        if len(values):
            self.per_photo[place] = np.array(values, dtype=float)
            self.add(*place, **bootstrap(self.per_photo[place]), photos=len(values), **notes)

    def add(self, *place: str, **values: Any) -> None:
        entry = self.entry
        for key in place:
            entry = entry.setdefault(key, {})
        entry.update(values)

    def minus(self, other: "Scores") -> dict[str, Any]:
        """The differences, photo by photo, so that an interval leaves out how hard each photo is for both."""
        difference = Scores({}, {})
        for place, values in self.per_photo.items():
            difference.add_mean(*place, values=values - other.per_photo[place])
        return difference.entry


class Suite:
    """The photos as one encoder sees them. What does not depend on the model is done once."""

    def __init__(
        self,
        encoder: Encoder,
        datasets: dict[str, Features],
        entities: Path | None,
        named: dict[str, Labelled[Named]],
        side_by_side: Labelled[Subjects],
        pairs: Labelled[Subjects],
    ) -> None:
        self.encoder, self.datasets = encoder, datasets
        self.named, self.side_by_side, self.pairs = named, side_by_side, pairs
        self.everything = Features.joined(list(datasets.values()))
        self.boxed: list[list[Sentence]] = []
        if entities:
            self.boxed = [read_sentences(entities, example.photo) for example in self.everything.examples]
            if not any(self.boxed):
                raise DataError(f"{entities} has no Sentences and Annotations for these photos.")
        self.removal = removal.RemovalTest(encoder, self.everything, self.boxed)

    def score(self, model: Checkpoint, decoding: Decoding, meteor: MeteorScorer) -> Scores:
        write = partial(write_captions, model.decoder, model.vocabulary, model.info.attention, decoding=decoding)
        scores, written = Scores({}, {}), {name: write(features) for name, features in self.datasets.items()}
        for name, captions in written.items():
            self._score_captions(scores, name, captions, meteor)

        for name, named in self.named.items():
            captions = write(named.features)
            scores.add_mean("naming", name, values=naming.named_objects(captions, named.labels), split=named.split)
            if portraits := naming.portrait_counts(captions, named.labels):
                scores.add(portraits=portraits)
        all_named = _all_named(write(self.pairs.features), self.pairs.labels)
        scores.add_mean("pairs", values=all_named, split=self.pairs.split)
        of_two = write(self.side_by_side.features)
        scores.add_mean("side_by_side", "both_named", values=_all_named(of_two, self.side_by_side.labels))

        if model.info.attention != "none":  # Its map is even whatever the photo, so there is nothing to measure.
            self._score_attention(scores, model, [text for texts in written.values() for text in texts])
            maps = attention.follow_sentences(model, self.side_by_side.features, [[text.split()] for text in of_two])
            if len(rows := attention.own_half(maps, of_two, self.side_by_side.labels)):
                scores.add("side_by_side", "own_half", **means(rows, "share")["share"], nouns=int(rows[:, 1].sum()))
        return scores

    def controls(self) -> dict[str, Any]:
        kinds = ("uniform", "centre") if self.boxed else ()
        return {kind: self._boxes(attention.fixed_maps(kind, self.boxed)) for kind in kinds}

    def _score_captions(self, scores: Scores, name: str, captions: list[str], meteor: MeteorScorer) -> None:
        place, examples = ("captions", name), self.datasets[name].examples
        references = [example.captions for example in examples]
        counts, meteor_score = bleu_counts(captions, examples), meteor(captions, examples)
        bleus = {
            key: [bootstrap(counts, partial(bleu, order=order, brevity_penalty=penalty)) for order in range(1, 5)]
            for key, penalty in (("bleu", True), ("bleu_no_brevity_penalty", False))
        }
        scores.add(*place, photos=len(captions), **bleus)
        scores.add(*place, meteor=None if meteor_score is None else {"value": round(meteor_score, 4)})
        scores.add_mean(*place, "cider", values=cider_per_photo(captions, examples))
        scores.add_mean(*place, "invented", values=list(map(bool, map(naming.invented_objects, captions, references))))
        scores.add_mean(*place, "doubled", values=list(map(naming.doubles, captions)))
        scores.add(*place, gender=naming.gender_errors(captions, references))
        scores.add(*place, couples=naming.couples(captions, references))

    def _score_attention(self, scores: Scores, model: Checkpoint, captions: list[str]) -> None:
        references = [[example.captions[0].split()] for example in self.everything.examples]
        spread = attention.spread_scores(attention.follow_sentences(model, self.everything, references))
        scores.add(**means(spread, "entropy", "penalty"))
        deletion = attention.deletion_scores(model, self.everything, captions)
        scores.add(deletion=means(deletion, "probability", "attended", "random"))
        if self.boxed:
            words = [[sentence.words for sentence in photo] for photo in self.boxed]
            maps = attention.follow_sentences(model, self.everything, words)
            scores.add(boxes=self._boxes(maps), another_photo=self._boxes(attention.another_photos_maps(maps)))
            scores.add(**means(attention.region_sizes(maps, self.boxed), "region"))
            if len(rows := self.removal.scores(model)):
                scores.add("removal", **means(rows, *removal.CONDITIONS), photos=len(rows))

    def _boxes(self, maps: attention.Maps) -> dict[str, Any]:
        rows = attention.box_scores(maps, self.boxed)
        return {**means(rows, "correctness", "pointing"), "photos": len(rows), "phrases": int(rows[:, -1].sum())}


def _all_named(captions: Sequence[str], photos: Sequence[Subjects]) -> list[bool]:
    return [naming.names_all(caption, photo.subjects) for caption, photo in zip(captions, photos, strict=True)]
