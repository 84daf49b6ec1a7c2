"""What bare `trellis` does."""

from collections.abc import Sequence

from streamlit.web import cli

from kt_core.paths import APP_FOLDER


def launch(flags: Sequence[str]) -> None:
    """Serves the dashboard until it is stopped. `flags` are Streamlit's, such as --server.port 8600."""
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="trellis")
