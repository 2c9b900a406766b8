"""Worktrees, branches and landing."""
