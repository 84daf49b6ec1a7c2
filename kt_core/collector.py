"""Python's garbage collector, for the processes that are Trellis's own."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """The libraries leave about a million lasting objects, which the collector would otherwise keep walking."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
