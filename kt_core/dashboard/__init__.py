"""The server, the open class, background jobs and the widgets that pages share."""

import gc

# The libraries leave about a million lasting objects, and at the usual threshold the collector keeps walking them.
gc.set_threshold(50_000)
