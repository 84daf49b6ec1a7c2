"""What the process holds on to: no erased name, and no changed setting."""

import gc
import subprocess
import sys
import types

from kt_core import suggest_tags
from kt_core.importing import Upload
from kt_core.paths import APP_FOLDER
from kt_core.records import near_matches, roster
from kt_core.records.room import classroom
from tests.records.sheets import NAMES, form, marks_of, sheet

SETTINGS = """
import gc, logging, os, sys, numpy, pandas, pyarrow, streamlit

def settings():
    options = [pandas.get_option(name) for name in ("mode.string_storage", "display.max_rows")]
    own = {name: value for name, value in os.environ.items() if not name.startswith("KMP_")}  # scikit-learn's
    limits = gc.get_threshold(), sys.getrecursionlimit()
    return own, limits, logging.root.level, numpy.geterr(), pyarrow.cpu_count(), options

before = settings()
import app, kt_core.commands, kt_core.store, kt_core.models, kt_core.teaching, kt_core.dashboard.shell
assert settings() == before, set(os.environ.items()) - set(before[0].items())
"""


def texts_held_by(*roots):
    """Every string that these objects lead to, without going through another package's modules or classes."""
    seen = {id(vars(module)) for name, module in list(sys.modules.items()) if not name.startswith("kt_core")}
    waiting = list(roots)
    while waiting:
        held = waiting.pop()
        if isinstance(held, str):
            yield held
        elif id(held) not in seen and not isinstance(held, type | types.FrameType):
            seen.add(id(held))
            waiting += [*gc.get_referents(held), *(held if isinstance(held, dict) else ())]


def test_an_erased_name_stays_in_no_cache(store):
    names = ["Xanthe Quillfeather", *NAMES]
    labels = [f"How old is Xanthe Quillfeather in {years} years?" for years in range(5)]
    files = [sheet(marks_of(0), names=names), form(marks_of(1), labels, ["Xanthe Quilfeather", *NAMES])]
    class_id = store.create_class("8B", [Upload(f"{n}.csv", "\n".join(own).encode()) for n, own in enumerate(files)])
    suggest_tags(labels, ["Algebra", "Ratio"])
    (match,) = near_matches.near_matches(store.ledger(class_id))
    store.change(class_id, roster.merge, match.newer, match.older)
    assert classroom(store.ledger(class_id))

    def found():
        gc.collect()
        modules = [module for name, module in sys.modules.items() if name.startswith("kt_core")]
        return [text for text in texts_held_by(store, *modules) if "xanthe" in text.lower()]

    assert found()
    store.erase_student(class_id, match.older)
    assert found() == []


def test_importing_changes_no_setting_of_the_process():
    subprocess.run([sys.executable, "-c", SETTINGS], cwd=APP_FOLDER, check=True)
