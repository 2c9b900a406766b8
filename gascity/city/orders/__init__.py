"""Order definitions: what the files say should happen, and when."""
