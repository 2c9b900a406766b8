-- Times are seconds since the epoch. An absent text is '', not NULL.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

CREATE TABLE beads (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    rig TEXT NOT NULL,
    title TEXT NOT NULL,
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    assignee TEXT NOT NULL,
    external_ref TEXT NOT NULL,
    ephemeral BOOLEAN NOT NULL,
    created_by TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    closed_at REAL,
    close_reason TEXT NOT NULL,
    description TEXT NOT NULL,
    notes TEXT NOT NULL,
    extra JSON NOT NULL  -- Fields of the beads format that have no column.
);
CREATE INDEX beads_open ON beads (rig, priority, position) WHERE status != 'closed';
CREATE INDEX beads_by_assignee ON beads (assignee, status) WHERE assignee != '';
CREATE INDEX beads_in_order ON beads (rig, priority, position);
CREATE INDEX beads_by_status ON beads (status, type);
CREATE INDEX beads_by_age ON beads (created_at);
CREATE INDEX beads_open_by_age ON beads (rig, created_at) WHERE status != 'closed';
CREATE INDEX beads_by_closing ON beads (closed_at) WHERE closed_at IS NOT NULL;

CREATE TABLE metadata (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,  -- JSON
    PRIMARY KEY (bead, key)
) WITHOUT ROWID;
CREATE INDEX metadata_by_value ON metadata (key, substr(value, 1, 64));

CREATE TABLE labels (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    label TEXT NOT NULL,
    PRIMARY KEY (bead, label)
) WITHOUT ROWID;
CREATE INDEX labels_by_name ON labels (label);

CREATE TABLE dependencies (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    target TEXT NOT NULL,
    type TEXT NOT NULL,
    planned BOOLEAN NOT NULL,  -- It mirrors a run's recipe, and that run's engine enforces it.
    -- An edge's place among its bead's edges of that type, which is the order of a convoy's members.
    position INTEGER NOT NULL DEFAULT 0,
    -- Fields of the beads format that have no column.
    extra JSON NOT NULL DEFAULT '{}',
    -- For `waits-for`: one closed child is enough.
    any_child BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (bead, target)
) WITHOUT ROWID;
CREATE INDEX dependencies_by_target ON dependencies (target, type);
CREATE INDEX dependencies_in_order ON dependencies (bead, type, position);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    ts REAL NOT NULL,
    actor TEXT NOT NULL,
    subject TEXT NOT NULL,
    run_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    message TEXT NOT NULL,
    payload TEXT  -- JSON
);
CREATE INDEX events_by_time ON events (ts);
CREATE INDEX events_by_type ON events (type, seq);

CREATE TABLE runs (
    id TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    rig TEXT NOT NULL,
    formula TEXT NOT NULL,
    summary TEXT NOT NULL,
    target TEXT NOT NULL,
    parent TEXT NOT NULL,
    graph BOOLEAN NOT NULL,
    tolerant BOOLEAN NOT NULL,
    in_place BOOLEAN NOT NULL,
    budget REAL,
    halt TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    revision INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    tidy BOOLEAN NOT NULL,
    created_at REAL NOT NULL,
    ended_at REAL
);
CREATE INDEX runs_by_age ON runs (created_at);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_untidy ON runs (outcome) WHERE NOT tidy;
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent != '';

CREATE TABLE snapshots (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    variables JSON NOT NULL,
    formulas JSON NOT NULL,
    scripts JSON NOT NULL
);

CREATE TABLE steps (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- Its bead's id, if it has a bead.
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    ref TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    owner TEXT NOT NULL,
    round INTEGER NOT NULL,
    scope TEXT NOT NULL,
    teardown BOOLEAN NOT NULL,
    tolerant BOOLEAN NOT NULL,
    budget INTEGER NOT NULL,
    soft BOOLEAN NOT NULL,
    lane TEXT NOT NULL,
    contract TEXT NOT NULL,
    output_required BOOLEAN NOT NULL,
    command BOOLEAN NOT NULL,
    hidden BOOLEAN NOT NULL,
    awaits TEXT NOT NULL,
    state TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    blocks BOOLEAN NOT NULL,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    pool TEXT NOT NULL,
    priority INTEGER NOT NULL,
    due REAL,
    parked TEXT NOT NULL,
    holder TEXT NOT NULL,
    assigned TEXT NOT NULL,
    crashes INTEGER NOT NULL,
    reminded BOOLEAN NOT NULL,
    revision INTEGER NOT NULL,
    released_at REAL,
    ended_at REAL,
    needs JSON NOT NULL,
    after JSON NOT NULL,
    UNIQUE (run, ref)
);
CREATE INDEX steps_by_revision ON steps (run, revision);
CREATE INDEX steps_by_owner ON steps (owner, round) WHERE owner != '';
CREATE INDEX steps_due ON steps (run, due) WHERE due > 0;
CREATE INDEX steps_parked ON steps (parked) WHERE parked != '';
CREATE INDEX steps_awaiting ON steps (awaits) WHERE awaits != '';
CREATE INDEX steps_on_watch ON steps (run) WHERE awaits != '' AND kind = 'gate';
CREATE INDEX steps_by_end ON steps (run, ended_at, state);
CREATE INDEX steps_by_holder ON steps (holder) WHERE holder != '';
CREATE INDEX steps_released ON steps (pool, priority, position) WHERE state = 'released';

CREATE TABLE definitions (
    step TEXT PRIMARY KEY REFERENCES steps (id) ON DELETE CASCADE,
    definition TEXT NOT NULL  -- The recipe's step, as JSON.
);

CREATE TABLE pools (
    name TEXT PRIMARY KEY,
    rig TEXT NOT NULL,
    provider TEXT NOT NULL,
    cap INTEGER NOT NULL,
    isolated BOOLEAN NOT NULL,
    unpriced BOOLEAN NOT NULL,
    suspended BOOLEAN NOT NULL
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    pool TEXT NOT NULL,
    mode TEXT NOT NULL,
    provider TEXT NOT NULL,
    base TEXT NOT NULL,
    prices JSON NOT NULL,
    run TEXT NOT NULL,
    step TEXT NOT NULL,
    round INTEGER NOT NULL,
    lane TEXT NOT NULL,
    confined BOOLEAN NOT NULL,
    work_dir TEXT NOT NULL,
    options JSON NOT NULL,
    conversation TEXT NOT NULL,
    draining TEXT NOT NULL,
    stop TEXT NOT NULL,
    revoked BOOLEAN NOT NULL,
    ending TEXT NOT NULL,
    deadline REAL,
    started_at REAL NOT NULL,
    ended_at REAL,
    origin TEXT NOT NULL DEFAULT '',
    prompted_at REAL NOT NULL DEFAULT 0,
    idle_at REAL NOT NULL DEFAULT 0,
    -- Empty unless the store is shared between hosts.
    host TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sessions_live ON sessions (pool) WHERE ended_at IS NULL;
CREATE INDEX sessions_by_name ON sessions (name, started_at);
CREATE INDEX sessions_by_run ON sessions (run, lane, started_at);
CREATE INDEX sessions_by_age ON sessions (started_at);

-- Each time that a session took a step.
CREATE TABLE claims (
    position INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    step TEXT NOT NULL,
    run TEXT NOT NULL,
    claimed_at REAL NOT NULL,
    -- False while a session has been given a step but has yet to hear of it.
    told BOOLEAN NOT NULL DEFAULT TRUE
);
CREATE INDEX claims_by_session ON claims (session);
CREATE INDEX claims_by_step ON claims (step);

-- What models used. It outlives the runs and sessions that it names.
CREATE TABLE spending (
    session TEXT NOT NULL,
    pool TEXT NOT NULL,
    conversation TEXT NOT NULL,
    step TEXT NOT NULL,
    run TEXT NOT NULL,
    top_run TEXT NOT NULL,  -- The run whose budget it counts against.
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL,  -- Dollars; NULL if unknown.
    at REAL NOT NULL
);
CREATE INDEX spending_by_time ON spending (at);
CREATE INDEX spending_by_run ON spending (run);
CREATE INDEX spending_by_top_run ON spending (top_run);
CREATE INDEX spending_by_conversation ON spending (conversation);
CREATE INDEX spending_by_session ON spending (session);

CREATE TABLE comments (
    position INTEGER PRIMARY KEY,
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    comment JSON NOT NULL  -- As the beads format has it.
);
CREATE INDEX comments_by_bead ON comments (bead, position);

-- The member of each convoy that was last seen open.
CREATE TABLE stragglers (
    convoy TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    position INTEGER NOT NULL
);

-- An imported bead's times as its file wrote them, zone and nanoseconds included.
CREATE TABLE imported_times (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    times JSON NOT NULL
);

-- Imported beads that are addressed to an agent, but are not to be started until someone edits them.
CREATE TABLE dormant (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    updated_at REAL NOT NULL
);

CREATE TABLE worktrees (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    repository TEXT NOT NULL,
    entry TEXT NOT NULL,
    branch TEXT NOT NULL,
    origin TEXT NOT NULL,
    base TEXT NOT NULL,
    landed BOOLEAN NOT NULL
);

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

-- The formulas that a proto was frozen from. What is poured comes from here, never from its beads.
CREATE TABLE protos (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    parts JSON NOT NULL
);

-- A bead's `defer_until`, as a time that can be compared.
CREATE TABLE deferrals (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    until REAL NOT NULL
);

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
