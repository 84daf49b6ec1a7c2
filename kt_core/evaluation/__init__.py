"""How well the models do on a class's own data: comparisons, the PDKT-C paper's sweeps, and what they amount to."""

from kt_core.evaluation.comparison import compare, comparison_plan
from kt_core.evaluation.splits import PROTOCOLS
from kt_core.evaluation.sweeps import SWEEPS, sweep, sweep_plan
from kt_core.evaluation.trials import Results, run
from kt_core.evaluation.verdict import graph_verdict, summarise, verdict

__all__ = [
    "PROTOCOLS", "SWEEPS", "Results", "compare", "comparison_plan", "graph_verdict", "run", "summarise", "sweep",
    "sweep_plan", "verdict",
]  # fmt: skip
