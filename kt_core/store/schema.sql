-- Format 2, which docs/storage.md describes. The row types are in kt_core/records/.
CREATE TABLE courses (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    digest TEXT NOT NULL
);
-- A copy of what the ledgers say, so that classes can be listed without loading any course.
CREATE TABLE classes (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    created INTEGER NOT NULL,
    name TEXT NOT NULL,
    past INTEGER NOT NULL
);
-- A run of rows from one of a ledger's tables, or one of its arrays. Each piece names its own columns.
CREATE TABLE pieces (
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    part TEXT NOT NULL,
    number INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (course, part, number)
);
-- Erasures whose traces are still to be removed from free pages, results and backups.
CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course TEXT NOT NULL
);
