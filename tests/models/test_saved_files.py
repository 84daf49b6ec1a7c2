"""Models saved by earlier releases. `format-1/` was written by the last release with that format."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError, create_model, load_model
from kt_core.models import archive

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


@pytest.mark.parametrize("name", ["pdktc", "dkt"])
def test_a_network_refuses_no_epochs_but_its_old_file_opens(name):
    with pytest.raises(DataError, match="never trained"):
        create_model(name, epochs=0)
    with archive.opened(FOLDER / f"{name}.npz") as (header, state):
        header["settings"]["epochs"] = 0
        archive.write(file := io.BytesIO(), header, state)
    assert load_model(io.BytesIO(file.getvalue())).mastery(ROOM).mastery.between(0, 1).all()
