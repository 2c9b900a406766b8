"""Gates: one module for each type. Any gate also opens when its bead is closed."""
