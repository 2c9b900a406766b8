"""Gas City: the orchestrator for fleets of coding agents."""
