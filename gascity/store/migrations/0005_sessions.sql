ALTER TABLE sessions ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN prompted_at REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN idle_at REAL NOT NULL DEFAULT 0;
CREATE INDEX sessions_by_age ON sessions (started_at);

-- False while a session has been given a step but has yet to hear of it.
ALTER TABLE claims ADD COLUMN told BOOLEAN NOT NULL DEFAULT TRUE;

CREATE INDEX spending_by_session ON spending (session);

-- Requests for a session's attention that have yet to be delivered or given up.
CREATE TABLE nudges (
    seq INTEGER PRIMARY KEY,  -- That of the event that asked.
    target TEXT NOT NULL,
    pool TEXT NOT NULL,
    text TEXT NOT NULL,
    delivery TEXT NOT NULL,
    delayed BOOLEAN NOT NULL,
    taken_at REAL NOT NULL
);

CREATE TABLE waits (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    step TEXT NOT NULL,
    beads JSON NOT NULL,
    any_one BOOLEAN NOT NULL,
    note TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX waits_pending ON waits (name) WHERE state = 'pending';
CREATE INDEX waits_by_step ON waits (step) WHERE step != '';
