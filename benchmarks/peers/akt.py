"""pyKT 0.0.38's AKT, trained as pyKT trains it: Adam, and a stop after ten epochs with no better validation AUC."""

import runpy
import time
from importlib.metadata import distribution

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy
from torch.nn.utils.rnn import pad_sequence

from kt_core import Classroom
from kt_core.evaluation.metrics import auc

PATIENCE, MOST_EPOCHS = 10, 200
# (the network, students in a batch, learning rate). The small one is far quicker than any that pyKT's examples use.
SETUPS = {
    "small": ({"d_model": 64, "d_ff": 64, "n_blocks": 1, "num_attn_heads": 4, "dropout": 0.1}, 32, 1e-3),
    "default": ({"d_model": 256, "d_ff": 512, "n_blocks": 4, "num_attn_heads": 8, "dropout": 0.2}, 32, 1e-4),
}


def padded(room: Classroom) -> list[torch.Tensor]:
    """Concept, result, question and mask, each [students, steps]."""
    columns = np.c_[room.tag_concept[room.tag_start[room.question]], room.right, room.question + 1, room.question >= 0]
    return list(
        pad_sequence(list(torch.tensor(columns).split(np.diff(room.start).tolist())), batch_first=True).unbind(2)
    )


def train(training: Classroom, test: Classroom, setup: str) -> tuple[float, float]:
    """The seconds until the best validation score, and the test AUC then. The epochs after it are not counted."""
    # The model's file stands alone, whereas importing the package needs a dozen more libraries.
    akt = runpy.run_path(str(distribution("pykt-toolkit").locate_file("pykt/models/akt.py")))["AKT"]
    torch.manual_seed(0)
    size, batch, learning_rate = SETUPS[setup]
    model = akt(len(training.concepts), len(training.questions), **size)
    optimiser, order = torch.optim.Adam(model.parameters(), learning_rate), torch.randperm(len(training.students))
    held_out, rest = order[: len(order) // 8], order[len(order) // 8 :]
    data, validation = padded(training), training.of_students(held_out.numpy())

    @torch.no_grad()
    def score(room: Classroom) -> float:
        *inputs, mask = padded(room)
        return auc(room.right, model.eval()(*inputs)[0][mask.bool()].numpy())

    best, best_epoch, result, spent = 0.0, 0, (0.0, 0.0), 0.0
    for epoch in range(MOST_EPOCHS):
        began = time.perf_counter()
        for students in rest[torch.randperm(len(rest))].split(batch):
            concept, right, question, mask = (column[students] for column in data)
            p, penalty = model.train()(concept, right, question)
            optimiser.zero_grad()
            (binary_cross_entropy(p[mask.bool()], right[mask.bool()].float()) + penalty).backward()
            optimiser.step()
        now = score(validation)
        spent += time.perf_counter() - began
        if now > best + 1e-3:  # pyKT's own margin
            best, best_epoch, result = now, epoch, (spent, score(test))
        if epoch - best_epoch >= PATIENCE:
            break
    return result
