"""The pages of `gc dashboard`. They are read from the store, so they need no Temporal."""
