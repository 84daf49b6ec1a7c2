"""Small pieces of HTML, styled by assets/style.css. They hold our own words and numbers, never a user's text."""

import numpy as np
import pandas as pd

from kt_core.teaching.levels import DEVELOPING, INFERRED, LEVELS, NEEDS_HELP, NOT_ASSESSED, SECURE, SYMBOLS, Thresholds
from kt_core.teaching.wording import percent, whole_percent
from kt_core.views.cells import NOT_SURE, NOT_TAUGHT
from kt_core.views.scale import LEVEL_COLOURS


def legend(thresholds: Thresholds) -> str:
    developing, secure = percent(thresholds.developing), percent(thresholds.secure)
    ranges = {NEEDS_HELP: f"under {developing}", DEVELOPING: f"from {developing}", SECURE: f"from {secure}"}
    keys = [
        f'<span><i style="background:{LEVEL_COLOURS[level]}">{SYMBOLS[level]}</i>{level} <small>{span}</small></span>'
        for level, span in ranges.items()
    ]
    keys.append(f'<span title="Too few answers to say"><i class="unsure">?</i>{NOT_SURE}</span>')
    keys.append(f'<span title="From answers on other concepts"><i class="inferred"></i>{INFERRED}</span>')
    keys.append(f'<span><i class="unassessed">{SYMBOLS[NOT_ASSESSED]}</i>{NOT_ASSESSED}</span>')
    return f'<div class="legend">{"".join(keys)}</div>'


def level_counts(cells: pd.DataFrame) -> str:
    """How many cells are at each level. Those that are no verdict are counted apart."""
    looks = cells["look" if "look" in cells else "basis"] if "basis" in cells else cells.level
    apart = (NOT_SURE, INFERRED, NOT_TAUGHT)
    levels = cells.level[~looks.isin(apart)].value_counts()
    others = looks.value_counts()
    chips = [_chip(level, f"{level}: {levels[level]:,}") for level in LEVELS if levels.get(level)]
    chips += [_outline(f"{look}: {others[look]:,}") for look in apart if others.get(look)]
    return f'<div class="chips">{"".join(chips)}</div>'


def estimate(cell: pd.Series, thresholds: Thresholds) -> str:
    """One mastery with its level, its marks and its 80% interval."""
    if cell.basis == NOT_ASSESSED:
        return f'<div class="estimate">{_chip(NOT_ASSESSED, NOT_ASSESSED)}<p>{cell.evidence} yet.</p></div>'
    bounds = np.diff(whole_percent([0, thresholds.developing, thresholds.secure, 1]))
    bands = "".join(
        f'<i style="width:{width}%;background:{LEVEL_COLOURS[level]}"></i>'
        for width, level in zip(bounds, LEVELS, strict=False)
    )
    verdict = _outline(cell.look) if cell.look in (NOT_SURE, NOT_TAUGHT) else _chip(cell.level, cell.level)
    because = f" ({cell.because})" if cell.because else ""
    whisker = ""
    likely = "This model gives no range."
    if not np.isnan(cell.low):
        whisker = f'<u style="left:{cell.low:.1%};width:{cell.high - cell.low:.1%}"></u>'
        likely = f"Likely between {percent(cell.low)} and {percent(cell.high)} (80% interval)"
    return (
        f'<div class="estimate"><div><b>{percent(cell.mastery)}</b>{verdict}'
        f'<span class="evidence">{cell.evidence}{because}</span></div>'
        f'<div class="range">{bands}{whisker}<em style="left:{cell.mastery:.1%}"></em></div><p>{likely}</p></div>'
    )


def reasons(parts: dict[str, int]) -> str:
    """A waterfall from the first part, through each of the others, to their sum."""
    rows, total = [], 0
    for place, (label, part) in enumerate(parts.items()):
        figure = f"{part}%" if place == 0 else f"{part:+d}".replace("-", "−") if part else "0"
        kind = "base" if place == 0 else "up" if part > 0 else "down"
        rows.append(_reason(label, figure, kind, total, total + part))
        total += part
    return f'<div class="reasons">{"".join(rows)}{_reason("Mastery", f"{total}%", "total", 0, total)}</div>'


def _reason(label: str, figure: str, kind: str, start: int, end: int) -> str:
    left, right = sorted(np.clip([start, end], 0, 100))
    bar = f'<i style="margin-left:{left}%;width:{right - left}%"></i>'
    return f'<div class="{kind}"><span>{label}</span><span>{bar}</span><b>{figure}</b></div>'


def _outline(text: str) -> str:
    return f'<span class="chip inferred">{text}</span>'


def _chip(level: str, text: str) -> str:
    return f'<span class="chip" style="background:{LEVEL_COLOURS[level]}">{SYMBOLS[level]} {text}</span>'
