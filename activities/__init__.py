"""Temporal activities: thin shells around gascity.work."""
