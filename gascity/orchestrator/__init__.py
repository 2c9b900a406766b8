"""The long-lived process: Temporal server, workers, event relay."""
