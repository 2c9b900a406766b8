"""The store: beads, runs, sessions and events, in one SQLite file."""
