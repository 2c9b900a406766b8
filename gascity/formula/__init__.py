"""Turns a formula file into a recipe. No I/O but reading the files."""
