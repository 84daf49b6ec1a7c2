"""How loops are compiled. A kernel is called from Python, releases the GIL, and is kept on disk between runs."""

from collections.abc import Callable
from typing import Any

import numba

Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]

# Every fast-math rule but those that assume no NaN or infinity: a diverged fit must stay visible.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_FINITE: dict[str, Any] = _OPTIONS | {"fastmath": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_LEAN: dict[str, Any] = _INLINED | {"_nrt": False}

kernel: Compiler = numba.njit(**_OPTIONS, cache=True, nogil=True)
finite_kernel: Compiler = numba.njit(**_FINITE, cache=True, nogil=True)  # min and max vectorise
step: Compiler = numba.njit(**_OPTIONS, **_INLINED)  # a part of a kernel
# A part that makes no array and returns none, and so is spared the counting of references.
lean_step: Compiler = numba.njit(**_OPTIONS, **_LEAN)
