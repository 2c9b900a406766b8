-- All of this stays empty unless the store is shared between hosts.
ALTER TABLE sessions ADD COLUMN host TEXT NOT NULL DEFAULT '';

CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    pools JSON NOT NULL,
    state TEXT NOT NULL,
    expires REAL NOT NULL  -- By the database's clock.
);

-- Where a run's worktree is, with those of the runs under it.
CREATE TABLE placements (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    host TEXT NOT NULL
);

CREATE TABLE excerpts (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    lines JSON NOT NULL,
    total INTEGER NOT NULL,
    whole BOOLEAN NOT NULL
);
CREATE INDEX excerpts_unfinished ON excerpts (host) WHERE NOT whole;
