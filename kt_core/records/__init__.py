"""The ledger of a course and its classes, and every edit of it. Nothing here knows where a ledger is kept.

`rows` says what is recorded, `ledger` holds the rows, and `history` makes an edit undoable. Each other module is the
edits and readings of one subject.
"""
