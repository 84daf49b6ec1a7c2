-- Format 1, which docs/storage.md describes. ledger.py has the row types.
CREATE TABLE IF NOT EXISTS classes (
    id TEXT PRIMARY KEY, created INTEGER NOT NULL, name TEXT NOT NULL, next_id INTEGER NOT NULL,
    revision INTEGER NOT NULL, digest TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS answers (
    class TEXT REFERENCES classes ON DELETE CASCADE, step INTEGER, records BLOB NOT NULL, PRIMARY KEY (class, step)
);
CREATE TABLE IF NOT EXISTS results (
    class TEXT REFERENCES classes ON DELETE CASCADE, slot TEXT,
    key TEXT NOT NULL, revision INTEGER NOT NULL, checksum INTEGER NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (class, slot)
);
CREATE TABLE IF NOT EXISTS sweeps (id INTEGER PRIMARY KEY AUTOINCREMENT);
CREATE TABLE IF NOT EXISTS uploads (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    step INTEGER NOT NULL, kind TEXT NOT NULL, file TEXT NOT NULL, layout TEXT NOT NULL, added TEXT NOT NULL,
    replaces INTEGER NOT NULL, stamped INTEGER NOT NULL, dated INTEGER NOT NULL, whole_attempts INTEGER NOT NULL,
    older INTEGER NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS students (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    id INTEGER NOT NULL, name TEXT, section TEXT, merged_into INTEGER,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS listings (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    step INTEGER NOT NULL, student INTEGER NOT NULL,
    name TEXT NOT NULL, id TEXT NOT NULL, email TEXT NOT NULL, section TEXT NOT NULL, system TEXT NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lookalikes (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    first INTEGER NOT NULL, second INTEGER NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS questions (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    id INTEGER NOT NULL, quiz TEXT NOT NULL, label TEXT NOT NULL, maximum REAL, left_out INTEGER NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS tags (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    step INTEGER NOT NULL, question INTEGER, label TEXT NOT NULL, quiz TEXT NOT NULL, concept TEXT NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS concepts (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    step INTEGER NOT NULL, concept TEXT NOT NULL, description TEXT NOT NULL, level REAL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS edges (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    step INTEGER NOT NULL, prerequisite TEXT NOT NULL, concept TEXT NOT NULL, weight REAL NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS decisions (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    prerequisite TEXT NOT NULL, concept TEXT NOT NULL, accepted INTEGER NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS members (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    student INTEGER NOT NULL, team INTEGER NOT NULL, concept TEXT NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS settings (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    name TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS mappings (
    class TEXT REFERENCES classes ON DELETE CASCADE, position INTEGER,
    name TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (class, position)
) WITHOUT ROWID;
