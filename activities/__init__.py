"""Temporal activities: thin shells around gascity.work.

What waits only on the store runs on the event loop. Writers take turns anyway, and a thread would
hold the store's lock while it queued for the interpreter's after every statement.
"""
