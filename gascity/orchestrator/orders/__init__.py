"""The orchestrator's part in orders: their Schedules, their triggers and their scripts."""
