"""Launches, adopts and stops the processes that do the work."""
