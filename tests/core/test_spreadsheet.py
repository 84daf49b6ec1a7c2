import csv
import io

import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from kt_core.spreadsheet import csv_bytes, unguard


@given(st.lists(st.text("='+-@ \t\r\n\",aé", min_size=1), min_size=1, max_size=6))
@example(["a\r=1+1", "'=x", "=x"])
def test_no_cell_can_run_as_a_formula_and_every_name_reads_back(names):
    content = csv_bytes(pd.DataFrame({names[0]: names, "mark": -0.5})).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(content, newline="")))
    assert [unguard(row[0]) for row in rows] == [names[0], *names]
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)
    assert {row[1] for row in rows[1:]} == {"-0.5"}
