"""Temporal workflows: thin, deterministic shells around the engine."""
