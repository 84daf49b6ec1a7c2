"""From mastery to the next lesson. Each function takes a Classroom and the frame from `model.mastery`."""

from kt_core.teaching.levels import Thresholds, with_levels

__all__ = ["Thresholds", "with_levels"]
