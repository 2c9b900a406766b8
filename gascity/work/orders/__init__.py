"""Firing orders. Whoever notices that one may be due, the store decides, and records it first."""
