from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_notebook_runs_and_compares_an_outside_model():
    notebook = nbformat.read(EXAMPLES / "researchers.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": EXAMPLES}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    [graph] = [data["application/vnd.plotly.v1+json"] for data in shown if "application/vnd.plotly.v1+json" in data]
    assert len(graph["layout"]["annotations"]) == 12
    auc = {row.split()[1]: float(row.split()[3]) for row in shown[-1]["text/plain"].splitlines()[1:]}
    assert list(auc) == ["pdktc-plus", "bkt", "elo"] and auc["elo"] > 0.55
