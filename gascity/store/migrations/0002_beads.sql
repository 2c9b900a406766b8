-- An edge's place among its bead's edges of that type, which is the order of a convoy's members.
ALTER TABLE dependencies ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
-- Fields of the beads format that have no column.
ALTER TABLE dependencies ADD COLUMN extra JSON NOT NULL DEFAULT '{}';
-- For `waits-for`: one closed child is enough.
ALTER TABLE dependencies ADD COLUMN any_child BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX dependencies_in_order ON dependencies (bead, type, position);

CREATE INDEX beads_in_order ON beads (rig, priority, position);
CREATE INDEX beads_by_status ON beads (status, type);
CREATE INDEX beads_by_age ON beads (created_at);
CREATE INDEX beads_open_by_age ON beads (rig, created_at) WHERE status != 'closed';
CREATE INDEX beads_by_closing ON beads (closed_at) WHERE closed_at IS NOT NULL;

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

CREATE INDEX events_by_time ON events (ts);
