"""Every figure of docs/performance.md, one benchmark after another. Use a machine that is doing nothing else.

python -m benchmarks.performance [--data FOLDER] [--pybkt PYTHON]
"""

import subprocess
import sys

from benchmarks.public_data import parser

if __name__ == "__main__":
    args, rest = parser(__doc__).parse_known_args()
    data = ["--data", str(args.data)]
    for name, options in (("training", data + rest), ("waiting", data), ("scale", [])):
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)
