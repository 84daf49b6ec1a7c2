"""Models saved by earlier releases. `format-1/` was written by the last release with that format."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, load_model

FOLDER = Path(__file__).parent / "format-1"
ROOM = Classroom.from_frames(
    *(pd.read_csv(FOLDER / f"{name}.csv") for name in ("responses", "qmatrix", "prerequisites"))
)


@pytest.mark.parametrize("file", sorted(path.stem for path in FOLDER.glob("*.npz")))
def test_a_model_of_format_1_gives_the_mastery_that_it_gave(file):
    columns = ["mastery", "low", "high"]
    then = pd.read_csv(FOLDER / "mastery.csv").query("file == @file")
    now = load_model(FOLDER / f"{file}.npz").mastery(ROOM)
    np.testing.assert_allclose(now[columns], then[columns], atol=1e-4)
