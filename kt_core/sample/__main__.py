"""Writes the sample course into assets/sample."""

from kt_core.paths import ASSETS
from kt_core.sample.term import sample_files

for name, table in sample_files().items():
    table.to_csv(ASSETS / "sample" / name, index=False, lineterminator="\n")
