"""A file as an edit of the ledger. `records.intake` is the way in, and each module here settles one thing about it."""
