"""The commands. Each only parses, calls and prints."""
