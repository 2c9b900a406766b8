"""Makes the files that are generated from the source. See `tools.docs`."""
