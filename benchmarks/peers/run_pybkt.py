"""Run by `benchmarks.training` in pyBKT's own environment: fits a CSV with pyBKT's defaults, and prints the seconds."""

import sys
import time

import pandas as pd
from pyBKT.fit import E_step  # noqa: F401  (only the C++ build has it)
from pyBKT.models import Model

log = pd.read_csv(sys.argv[1], dtype={"skill_name": str})
began = time.perf_counter()
Model(seed=0, num_fits=1).fit(data=log)
print(time.perf_counter() - began)
