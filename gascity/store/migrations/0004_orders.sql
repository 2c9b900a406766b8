-- What has to be remembered of each order. Its definition stays in its file.
CREATE TABLE orders (
    key TEXT PRIMARY KEY,
    timing TEXT NOT NULL,
    retired BOOLEAN NOT NULL,
    paused BOOLEAN NOT NULL,
    pause_unsent BOOLEAN NOT NULL,
    mark REAL NOT NULL,
    event_type TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    trouble TEXT NOT NULL,
    overdue TEXT NOT NULL
);

CREATE TABLE firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    cause TEXT NOT NULL,
    event INTEGER NOT NULL,
    lineage JSON NOT NULL,
    vars JSON NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    stop TEXT NOT NULL,
    times INTEGER NOT NULL,
    quiet BOOLEAN NOT NULL,
    run TEXT NOT NULL,
    workflow TEXT NOT NULL,
    timeout REAL NOT NULL,
    deadline REAL NOT NULL,
    fired_at REAL NOT NULL,
    ended_at REAL
);
CREATE INDEX firings_by_order ON firings (key, id);
CREATE INDEX firings_by_state ON firings (key, state, id);
CREATE INDEX firings_by_name ON firings (name, fired_at);
CREATE INDEX firings_open ON firings (id) WHERE ended_at IS NULL;
CREATE INDEX firings_by_run ON firings (run) WHERE run != '';
CREATE INDEX firings_by_workflow ON firings (workflow) WHERE workflow != '';

-- The workflow executions whose termination by a user has been acted on.
CREATE TABLE terminations (
    execution TEXT PRIMARY KEY,
    at REAL NOT NULL
);

CREATE INDEX events_by_type ON events (type, seq);
