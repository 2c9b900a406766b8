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
