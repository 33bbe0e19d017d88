"""Every choice that shapes a trained model. `sat train` has one option for each; plan.py fits some to the data."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import SatError


def _option(default: Any, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True)
class Recipe:
    attention: str = _option(
        "soft",
        "how each word reads the photo; none reads its mean",
        choices=("soft", "hard", "none"),
        fitted="or that of --start-from",
    )
    lam: float = _option(0.0, "λ, the weight of the doubly stochastic penalty (soft attention)")
    encoder: str = _option("dinov2-small", "dinov2-small, resnet50 or vgg19")
    seed: int = _option(0, "seeds the weights, the order of photos and dropout")

    embedding_width: int = _option(256, "m", least=1)
    lstm_units: int = _option(384, "n", least=1)
    attention_width: int = _option(128, "width of the attention layer", least=1)
    min_count: int = _option(5, "rarer words become <unk>", least=1, fitted="lower on few captions")
    max_words: int = _option(20, "longer training captions are cut", least=1, fitted="or the longest caption, up to 60")

    epochs: int = _option(7, "passes over the training photos", least=1, fitted="more when fine-tuning on few photos")
    batch_photos: int = _option(20, "photos per update, over all processes, with all captions", least=1)
    learning_rate: float = _option(2e-3, "AdamW's peak rate", fitted="lower when fine-tuning")
    warmup: float = _option(0.1, "share of the run before the peak; then the rate falls to zero", below=1)
    weight_decay: float = _option(0.1, "AdamW's decay, on matrices only")
    clip: float = _option(20.0, "largest gradient norm, for a loss summed over each caption's words")
    label_smoothing: float = _option(0.05, "share of the target spread over all words", below=1)
    average_decay: float = _option(0.998, "decay of the weight average that is validated and kept", below=1)

    dropout_initial: float = _option(0.5, "on the mean feature", below=1)
    dropout_embedding: float = _option(0.1, "on E y", below=1)
    dropout_context: float = _option(0.3, "on the context", below=1)
    dropout_hidden: float = _option(0.3, "on h, into the deep output", below=1)
    dropout_output: float = _option(0.2, "before L_o", below=1)

    reward: str = _option("word", "hard attention: the paper's is 'sentence'", choices=("word", "sentence"))
    lambda_r: float = _option(1.0, "hard attention: weight of the reward term")
    lambda_e: float = _option(0.02, "hard attention: weight of the entropy term")
    expectation_rate: float = _option(0.5, "hard attention: how often α replaces the sample", below=1)

    colour: bool = _option(True, "add each cell's colour histogram to its features")
    score: str = _option("additive", "the paper's score, or a Transformer's dot product", choices=("additive", "dot"))
    whole_words: bool = _option(True, "keep t-shirt, don't and 's as words")
    weights: tuple[float, ...] = _option((), "for each data set, the passes over it in one epoch (default: 1 each)")
    penalty_from_epoch: int = _option(1, "the first epoch in which λ applies", least=1)
    coin: str = _option(
        "auto",
        "hard attention: toss for α once per word or per caption; auto goes by --reward",
        choices=("auto", "word", "caption"),
    )
    drop_judgements: bool = _option(False, "take words that judge a person's ethnicity, body or standing out")
    keep: str = _option(
        "best",
        "the epoch with the best validation CIDEr, or the last",
        choices=("best", "last"),
        fitted="last when fine-tuning on few photos",
    )
    rehearse: int = _option(
        0, "everyday photos in each epoch, with their captions by --start-from", fitted="up to 400 on few photos"
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(map(float, self.weights)))
        for option in fields(self):
            value, rules = getattr(self, option.name), option.metadata
            if isinstance(value, str):
                if value not in rules.get("choices", (value,)):
                    raise SatError(f"{option.name} must be {' or '.join(rules['choices'])}, not {value!r}.")
            elif isinstance(value, tuple):
                if not all(0 <= number < math.inf for number in value):
                    raise SatError(f"{option.name} must be numbers of at least 0, not {value}.")
            elif not rules.get("least", 0) <= value < rules.get("below", math.inf):
                below = f" and below {rules['below']}" if "below" in rules else ""
                raise SatError(f"{option.name} must be at least {rules.get('least', 0)}{below}, not {value}.")
        if self.attention != "soft" and self.lam:
            raise SatError(f"λ belongs to the soft loss. Leave it at 0 with --attention {self.attention}.")
        if self.penalty_from_epoch > self.epochs:
            raise SatError(f"penalty_from_epoch is {self.penalty_from_epoch}, but the run has {self.epochs} epochs.")

    @property
    def tosses_per_caption(self) -> bool:
        return self.coin == "caption" or (self.coin == "auto" and self.reward == "sentence")

    @property
    def first_epoch_to_keep(self) -> int:
        """A late penalty costs some CIDEr, so choosing by CIDEr would keep the epoch that it had changed least."""
        late_penalty = self.lam and self.penalty_from_epoch > 1
        return self.epochs if late_penalty or self.keep == "last" else self.penalty_from_epoch

    def lam_in(self, epoch: int) -> float:
        return self.lam if epoch >= self.penalty_from_epoch else 0.0

    def rate_at(self, progress: float) -> float:
        """The learning rate when `progress` (0 to 1) of the run is done."""
        if progress < self.warmup:
            return self.learning_rate * progress / self.warmup
        return self.learning_rate * (1 - progress) / (1 - self.warmup)
