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
