"""Training speed beside the peers, each pair timed in one run.

python -m benchmarks.training [epoch] [akt] [bkt] [comparison] [--device cuda] [--pybkt PYTHON]

`akt` needs `pip install --no-deps pykt-toolkit==0.0.38`. `bkt` needs the Python of an environment with scikit-learn
1.7.2, numpy 2.3.5, pybind11 and `pip install pyBKT==1.4.3 --no-binary pyBKT --no-build-isolation`.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn

from benchmarks.accuracy import held_out_auc
from benchmarks.peers import akt as peer
from benchmarks.public_data import FIVE, load, parser, published_split, show
from kt_core import Classroom, compare, create_model
from kt_core.records.courses import own_room
from kt_core.sample.course import sample_course

AKT_CASES = (("forget_se_clean", "default"), ("forget_se_clean", "small"), ("statics2011_clean", "small"))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - began


def torch_gru(room: Classroom, size: int, device: str) -> Callable[[int], None]:
    """The same network on `nn.GRU`, with batches of similar length made beforehand, and no prerequisite term."""
    parts = np.array_split(np.argsort(np.diff(room.start)), range(size, len(room.students), size))
    batches = [[column.to(device) for column in peer.padded(room.of_students(part))] for part in parts]

    def fit(epochs: int) -> None:
        layers = nn.Embedding(2 * len(room.questions) + 2, 32), nn.GRU(32, 32, batch_first=True)
        network, concepts = nn.Sequential(*layers).to(device), nn.Embedding(len(room.concepts), 32).to(device)
        optimiser = torch.optim.Adam([*network.parameters(), *concepts.parameters()], 0.01)
        for concept, right, question, mask in batches * epochs:
            logit = (network(2 * question + right)[0].roll(1, 1) * concepts(concept)).sum(2)[:, 1:]
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logit, right[:, 1:].float(), mask[:, 1:].float()).backward()
            optimiser.step()

    return fit


def epoch(args: argparse.Namespace) -> None:
    """An epoch's time is the difference between a fit of nine epochs and a fit of one, so set-up cancels out."""
    cases = [("junyi", 128), ("statics2011_clean", 32)] if args.device == "cpu" else [("junyi", 128), ("junyi", 1024)]
    rows = []
    for name, size in cases:
        room = load(args.data, name, first=None)

        def ours(epochs: int, room: Classroom = room, size: int = size) -> None:
            create_model("pdktc", epochs=epochs, batch_size=size, patience=None, device=args.device).fit(room)

        fits = torch_gru(room, size, args.device), ours
        times = [[(seconds(partial(fit, 9)) - seconds(partial(fit, 1))) / 8 for fit in fits] for _ in range(4)]
        rows.append((name, size, *np.median(times[1:], 0)))
    table = pd.DataFrame(rows, columns=["data", "batch", "nn.GRU", "pdktc"])
    show("Seconds an epoch", table.assign(times_faster=table["nn.GRU"] / table.pdktc))


def akt(args: argparse.Namespace) -> None:
    if find_spec("pykt") is None:
        print("\nAKT was not run: pykt-toolkit is not installed.")
        return
    rows = []
    for name, setup in AKT_CASES:
        training, test = published_split(args.data, name)
        create_model(epochs=1).fit(training)  # loads the compiled kernels
        model = create_model(device=args.device)
        rows.append(
            (
                name,
                setup,
                *peer.train(training, test, setup),
                seconds(partial(model.fit, training)),
                held_out_auc(model, test),
            )
        )
    table = pd.DataFrame(rows, columns=["data", "akt", "akt_seconds", "akt_auc", "plus_seconds", "plus_auc"])
    show("A whole fit", table.assign(times_faster=table.akt_seconds / table.plus_seconds))


def bkt(args: argparse.Namespace) -> None:
    if args.pybkt is None:
        print("\npyBKT was not run: give --pybkt.")
        return
    rows = []
    for name in FIVE:
        room = published_split(args.data, name)[0]
        answer, concept = room.tagged
        columns = {"order_id": answer, "user_id": room.student[answer], "skill_name": [f"k{k}k" for k in concept]}
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(columns | {"correct": room.right[answer] * 1}).to_csv(
                log := Path(folder) / "log.csv", index=False
            )
            script = Path(__file__).parent / "peers" / "run_pybkt.py"
            theirs = float(
                subprocess.run([args.pybkt, script, log], capture_output=True, check=True).stdout.split()[-1]
            )
        model = create_model("bkt").fit(room)
        rows.append((name, theirs, seconds(partial(model.fit, room))))
    table = pd.DataFrame(rows, columns=["data", "pybkt", "bkt"])
    show("Seconds to fit, from one start", table.assign(times_faster=table.pybkt / table.bkt))


def comparison(args: argparse.Namespace) -> None:
    print(f"\nThe default comparison on the sample class: {seconds(partial(compare, own_room(sample_course()))):.1f} s")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (comparison, epoch, akt, bkt)}
    arguments = parser(__doc__)
    arguments.add_argument("sections", nargs="*", help=", ".join(sections))
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--pybkt", type=Path)
    options = arguments.parse_args()
    for chosen in options.sections or sections:
        sections[chosen](options)
