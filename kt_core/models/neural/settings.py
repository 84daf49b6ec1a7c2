"""The settings of a network. They are apart from it so that reading them does not load torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from kt_core.models.base import Settings

HIDDEN_SIZES = (8, 16, 32, 64, 128)
NETWORK_STUDENTS = 200  # with fewer, a network has too little to learn from


@dataclass(frozen=True)
class NetworkSettings(Settings):
    hidden: int = 32
    epochs: int = 500  # at most
    batch_size: int = 32  # students
    patience: int | None = 10  # epochs with no better validation loss; None: no validation part and no early stop
    learning_rate: float = 0.01

    choices = Settings.choices | {"hidden": HIDDEN_SIZES}
    network_optional: ClassVar[bool] = False  # whether the model means anything with 0 epochs

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        if self.epochs == 0 and not self.network_optional:
            yield "epochs must be 1 or more: a network that is never trained gives random numbers."
        else:
            yield from self.positive("epochs", whole=True, or_zero=self.network_optional)
        yield from self.positive("batch_size", *(() if self.patience is None else ("patience",)), whole=True)
        yield from self.positive("learning_rate")
