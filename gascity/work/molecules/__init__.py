"""Gas Town's way of working: protos, wisps, hooks, patrols and the merge queue."""
