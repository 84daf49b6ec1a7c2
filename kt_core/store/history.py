"""Undo, for `Store.change`: `store.change(class_id, history.undo, step)`."""

from kt_core.records.undo import steps, undo

__all__ = ["steps", "undo"]
