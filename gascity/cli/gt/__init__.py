"""The commands of `gt`, one module each."""
