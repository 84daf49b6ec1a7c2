"""The one colour scale for mastery, on screen and in print.

It runs from orange through sand to blue, which every common colour blindness tells apart. All of it is light enough
for dark text, so it is the same in the light theme and the dark.
"""

import numpy as np
from numpy.typing import ArrayLike

from kt_core.teaching.levels import DEVELOPING, LEVELS, NEEDS_HELP, NOT_ASSESSED, SECURE, USUAL, Thresholds

INK = "#1D2A2E"
ACCENT = "#2F9584"
MUTED = "#8A9699"
PATH = "#7B6FD0"  # the way from a root gap to what it holds back
SERIES = (ACCENT, "#E69F00", PATH, "#56B4E9", "#CC79A7", "#D55E00", MUTED)
LEVEL_COLOURS = {NEEDS_HELP: "#F09A68", DEVELOPING: "#F8E5AE", SECURE: "#84BCE0", NOT_ASSESSED: "#D9DDDB"}

# Each level's shades, from its lowest mastery to its highest. The hue changes only where the level does.
_SHADES = (("#E8773F", "#F6B68F"), ("#F9DFA0", "#F5EDC8"), ("#B0D6EC", "#5CA3D2"))
_RGB = np.array([[list(bytes.fromhex(shade[1:])) for shade in ends] for ends in _SHADES])


def colours(mastery: ArrayLike, thresholds: Thresholds = USUAL) -> list[str]:
    """A hex colour for each value. NaN is not assessed."""
    values = np.ravel(mastery)
    codes = thresholds.codes(values)
    known = codes != LEVELS.index(NOT_ASSESSED)
    level, bounds = np.where(known, codes, 0), np.array(_bounds(thresholds))
    way = (np.nan_to_num(values) - bounds[level]) / np.maximum(np.diff(bounds)[level], 1e-9)
    rgb = _RGB[level, 0] + np.clip(way, 0, 1)[:, None] * (_RGB[level, 1] - _RGB[level, 0])
    shades = ("#" + bytes(row).hex().upper() for row in np.rint(rgb).astype(int).tolist())
    return [shade if ok else LEVEL_COLOURS[NOT_ASSESSED] for shade, ok in zip(shades, known, strict=True)]


def colourscale(thresholds: Thresholds = USUAL) -> list[tuple[float, str]]:
    """The same scale for plotly, from 0 to 1."""
    bounds = _bounds(thresholds)
    return [(bounds[level + end], ends[end]) for level, ends in enumerate(_SHADES) for end in (0, 1)]


def _bounds(thresholds: Thresholds) -> tuple[float, ...]:
    half_point = 0.005  # 79.5% is shown as 80%, and takes its level
    return 0.0, max(thresholds.developing - half_point, 0.0), max(thresholds.secure - half_point, 0.0), 1.0
