"""The `trellis` command: alone it starts the dashboard, and otherwise it runs one of `commands`."""

import sys
from collections.abc import Sequence

from kt_core.collector import collect_seldom


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours
        collect_seldom()
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        from kt_core.dashboard.server.launcher import launch

        launch(words)
        return 0
    from kt_core import commands

    return commands.run(words)


if __name__ == "__main__":
    sys.exit(main())
