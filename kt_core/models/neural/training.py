"""The one training loop: Adam over batches of students, stopped by the loss on held-out students."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.optim.adam import adam

from kt_core.models.base import FitError, Progress, Report, State
from kt_core.models.neural import devices
from kt_core.models.neural.network import Network
from kt_core.models.neural.settings import NetworkSettings

FOLDS = 5
VALIDATION_SHARE = 1 / 8  # of the students given: the paper's 10 parts in 80
# One held-out part stops reliably only if it is this large. With fewer, every student validates in turn.
ENOUGH_STUDENTS, ENOUGH_ANSWERS = 50, 5_000


@dataclass(frozen=True)
class Task:
    """What to train, and on whom."""

    network: Callable[[np.random.Generator], Network]
    batch: Callable[[np.ndarray], Any]  # from students' codes to nested named tuples of tensors
    answers: np.ndarray  # how many each student has


@dataclass(frozen=True)
class Trained:
    networks: list[State]  # each at the best epoch; several if they form an ensemble
    epochs: int
    device: str


def train(task: Task, settings: NetworkSettings, report: Report, ensemble: bool = False) -> Trained:
    """A small class trains a network for each fold, in step, and pools their validation losses.

    The result is those networks if `ensemble` is set. Otherwise it is one more, trained on everybody for the number of
    epochs that the folds chose.
    """

    def on(device: torch.device) -> tuple[list[State], int]:
        rng = np.random.default_rng(settings.seed)
        everybody = rng.permutation(len(task.answers))
        held_out = [] if settings.patience is None else _held_out(everybody, task.answers)
        epochs = settings.epochs
        if held_out:
            folds = [_Learner(task, settings, device, rng, everybody, part) for part in held_out]
            networks, epochs = _until_no_better(folds, settings, report)
            if ensemble or len(folds) == 1:
                return networks, epochs
        learner = _Learner(task, settings, device, rng, everybody, everybody[:0])
        for epoch in range(1, epochs + 1):
            loss = learner.epoch() / learner.training_answers
            report(Progress(0.95, "Final fit") if held_out else Progress(epoch / epochs, "Training", epoch, loss))
        return [learner.network.arrays()], epochs

    (networks, epochs), device = devices.run_on(settings.device, settings.hidden, on)
    return Trained(networks, epochs, device)


def _held_out(students: np.ndarray, answers: np.ndarray) -> list[np.ndarray]:
    part = students[: int(len(students) * VALIDATION_SHARE)]
    if len(part) >= ENOUGH_STUDENTS and answers[part].sum() >= ENOUGH_ANSWERS:
        return [part]
    return np.array_split(students, min(FOLDS, len(students))) if len(students) > 1 else []


def _until_no_better(folds: "list[_Learner]", settings: NetworkSettings, report: Report) -> tuple[list[State], int]:
    patience = settings.patience or 0
    training, validation = sum(f.training_answers for f in folds), sum(f.validation_answers for f in folds)
    best, best_epoch, networks = np.inf, 0, []
    for epoch in range(settings.epochs + 1):
        loss = sum(fold.epoch() for fold in folds) / training if epoch else None
        score = sum(fold.validate() for fold in folds) / validation
        if score < best - 1e-5:
            best, best_epoch, networks = score, epoch, [fold.network.arrays() for fold in folds]
        # The end is not known, so the bar closes in on it without ever moving back.
        fraction = max(epoch / (epoch + patience), epoch / max(settings.epochs, 1))
        report(Progress(0.95 * fraction, "Training", epoch, loss, score))
        if epoch - best_epoch >= (patience if best_epoch else patience / 2):  # less for one that has never helped
            break
    return networks, best_epoch


class _Learner:
    """One network with its optimiser and its batches, which are made once and stay on the device."""

    def __init__(
        self,
        task: Task,
        settings: NetworkSettings,
        device: torch.device,
        rng: np.random.Generator,
        students: np.ndarray,
        held_out: np.ndarray,
    ) -> None:
        def batches(codes: np.ndarray, size: int) -> Iterator[tuple[Any, int]]:
            for part in np.array_split(codes, -(-len(codes) // size)) if len(codes) else []:
                yield _moved(task.batch(part), device), int(task.answers[part].sum())

        self.settings, self.rng = settings, rng
        self.network = task.network(rng).to(device)
        self.training = list(batches(students[~np.isin(students, held_out)], settings.batch_size))
        self.validation = list(batches(held_out, max(settings.batch_size, 128)))
        self.training_answers = sum(size for _, size in self.training)
        self.validation_answers = sum(size for _, size in self.validation)
        self.weights: list[torch.Tensor] = list(self.network.parameters())
        self.moments = [[torch.zeros_like(weight) for weight in self.weights] for _ in range(2)]
        self.steps = [torch.zeros((), device=device) for _ in self.weights]

    @torch.enable_grad()
    def epoch(self) -> float:
        """Returns the summed log loss. Reading it once an epoch keeps the GPU from waiting at every step."""
        total = torch.zeros((), device=self.weights[0].device)
        for position in self.rng.permutation(len(self.training)):
            batch, answers = self.training[position]
            data, penalty = self.network.losses(batch)
            self._step(list(torch.autograd.grad((data + penalty) / answers, self.weights)))
            total += data.detach()
        if not total.isfinite():
            raise FitError("The fit diverged. Lower the learning rate or λ, or choose another model.")
        return float(total)

    @torch.no_grad()
    def validate(self) -> float:
        return float(sum(self.network.losses(batch).data for batch, _ in self.validation))

    @torch.no_grad()
    def _step(self, gradients: list[torch.Tensor]) -> None:
        # The functional form: making a torch.optim.Adam imports torch's compiler, which takes over a second.
        adam(
            self.weights,
            gradients,
            self.moments[0],
            self.moments[1],
            [],
            self.steps,
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            lr=self.settings.learning_rate,
            weight_decay=0,
        )


def _moved(batch: Any, device: torch.device) -> Any:
    if isinstance(batch, torch.Tensor):
        return batch.to(device)
    return None if batch is None else type(batch)(*(_moved(part, device) for part in batch))
